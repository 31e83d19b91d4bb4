"""Where a class's code runs: in the local pool or on a cluster, with a progress bar."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.errors import CannotGrade, needing_extra
from grader.grading.job import Outcome
from grader.grading.local import run_jobs
from grader.grading.pipeline import Order, Runner, run_orders
from grader.reports import terminal
from grader.sandbox.launcher import Sandbox
from grader.sandbox.probe import require_confinement


@dataclass(frozen=True)
class Machines:
    sandbox: Sandbox
    jobs: int | None
    scheduler: str | None
    trust_network: bool

    def run(self, orders: Sequence[Order]) -> Iterator[tuple[int, list[Outcome]]]:
        from rich.progress import track

        finished = run_orders(orders, self.sandbox, self.jobs, self._runner())
        # Without a refreshing thread, since the judging processes are forked from this one.
        yield from track(finished, "Grading", len(orders), auto_refresh=False, console=terminal.console(stderr=True))

    def _runner(self) -> Runner:
        if self.scheduler is None:
            require_confinement(self.sandbox)
            return run_jobs
        with needing_extra("dask", "--scheduler"):
            from grader.classroom import cluster
        if not (self.trust_network or cluster.is_private(self.scheduler)):
            raise CannotGrade(
                f"The secret and the hidden tests would travel to {self.scheduler} unencrypted. Use a tls:// address "
                "or an SSH tunnel. On a network that no student can reach, add --trust-network."
            )
        return functools.partial(cluster.run_on_cluster, self.scheduler)

"""Could a given learner have made these choices? If not, says why."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grader.audit.bandits.exhibits import steps_table
from grader.audit.bandits.runs import BanditRun
from grader.checks.choices import Choices
from grader.checks.evalues import refuting, tally
from grader.report import StepTable
from reference.bandits import EpsilonGreedy


class Objection(NamedTuple):
    run: BanditRun
    message: str
    steps: StepTable | None = None
    place: tuple[float, int] = (np.inf, 0)  # the call and step, if a single choice is at fault


def objection_to(
    runs: Sequence[BanditRun], views: Sequence[Choices], false_fail_rate: float, long_run: int
) -> Objection | None:
    """`views` has the learner's view of each run. Frequencies count only in runs of `long_run` steps or more."""

    def not_greedy(number: int, step: int) -> Objection:
        run, view = runs[number], views[number]
        place = f"Call {number + 1}, step" if len(runs) > 1 else "Step"
        message = f"{place} {view.first_step + step}: {_why_not(run, view, step)}."
        return Objection(run, message, steps_table(run, view, step), (number, step))

    for number, view in enumerate(views):
        if (step := view.first_impossible()) is not None:
            return not_greedy(number, step)

    disobeyed = [view.explored & run.told_greedy[run.warm_up :] for run, view in zip(runs, views, strict=True)]
    if any(map(np.any, disobeyed)) and _heeds_the_coin(runs, views, false_fail_rate / 2):
        number = next(number for number, steps in enumerate(disobeyed) if steps.any())
        return not_greedy(number, int(disobeyed[number].argmax()))

    # Each run is a bet of its own. A student who reseeds with a constant repeats the same draws in every call.
    long_runs = [(run, view) for run, view in zip(runs, views, strict=True) if len(view.actions) >= long_run]
    for run, view in long_runs:
        if found := refuting(view.tallies(), false_fail_rate / 2 / len(long_runs)):
            return Objection(run, str(found))
    return None


def _why_not(run: BanditRun, view: Choices, step: int) -> str:
    pulled = f"you pulled arm {view.actions[step]}"
    if run.bandit.states > 1:
        pulled = f"in state {run.states[run.warm_up + step]}, {pulled}"
    if isinstance(run.learner, EpsilonGreedy):
        return f"{pulled} on a greedy step, but your rewards so far make {view.contrast(step)}"
    if np.isposinf(view.values[step]).any():
        return f"{pulled} again, but arm {view.values[step].argmax()} is still untried"
    return f"{pulled}, but the {view.measure}s from your rewards so far make {view.contrast(step)}"


def _heeds_the_coin(runs: Sequence[BanditRun], views: Sequence[Choices], false_fail_rate: float) -> bool:
    """Asking `env.greedy` and then tossing one's own coin is correct, so its answers bind only code that heeds them.

    For code that does not, each answer is "explore" with chance ε whatever the action was. The coins are the
    environment's, so runs can be pooled.
    """
    chances = np.concatenate([run.asked[run.warm_up :] * float(run.flags.get("epsilon", 0)) for run in runs])
    told_to_explore = np.concatenate([~run.told_greedy[run.warm_up :] for run in runs])
    explored = np.concatenate([view.explored for view in views])
    tallies = [tally("", chances * among, told_to_explore) for among in (explored, ~explored)]
    return tallies[0].observed > tallies[0].expected and refuting(tallies, false_fail_rate) is not None

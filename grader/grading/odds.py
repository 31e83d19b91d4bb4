"""Tries a submission on many seeds, to tell a student how likely it is to pass on the hidden ones."""

from dataclasses import replace

from msgspec import Struct

from grader.errors import CannotGrade
from grader.grading.pipeline import Order, grade
from grader.grading.rates import PassRate
from grader.sandbox.launcher import Sandbox
from grader.seeds import practice_secret


class Odds(Struct, rename="camel"):
    test_name: str
    seeds: int
    passed: int
    not_judged_in_full: int  # of those that passed
    is_replayed: bool  # it passed on a handout's recorded problems, which say nothing of other seeds
    interval: tuple[float, float] | None  # 95%, for the chance of passing on one seed
    graded_seeds: int  # how many must pass when it is graded
    chance: float | None  # that all of those do
    measurements: list[float]
    first_failure: str | None


def measure_odds(order: Order, seeds: int, sandbox: Sandbox, jobs: int | None) -> list[Odds]:
    # A repeated test differs only in its seeds, so one of each will do.
    cases = {order.assignment.tests[name].family: order.assignment.tests[name] for name in reversed(order.tests)}
    tests = tuple(case.name for case in reversed(cases.values()))
    reports = grade([replace(order, secret=practice_secret(n), tests=tests) for n in range(seeds)], sandbox, jobs)
    odds = []
    for results in zip(*(report.test_results for report in reports), strict=True):
        if withheld := [result.message for result in results if result.score is None]:
            raise CannotGrade(withheld[0])
        case = order.assignment.tests[results[0].test_name]
        failures = [result.explanation for result in results if result.verdict != "passed"]
        rate, graded = PassRate(seeds - len(failures), seeds), case.settings.repeat
        measured = [result.measurement.value for result in results if result.measurement]
        is_replayed = order.assignment.spec.is_recorded and rate.passed > 0 and not measured
        odds.append(
            Odds(
                test_name=case.family,
                seeds=seeds,
                passed=rate.passed,
                not_judged_in_full=sum(each.verdict == "passed" and each.judged != "fully" for each in results),
                is_replayed=is_replayed,
                interval=None if is_replayed else rate.interval(),
                graded_seeds=graded,
                chance=None if is_replayed else rate.chance_of(graded),
                measurements=measured,
                first_failure=next(iter(failures), None),
            )
        )
    return odds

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
    interval: tuple[float, float]  # 95%, for the chance of passing on one seed
    graded_seeds: int  # how many must pass when it is graded
    chance: float  # that all of those do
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
        first = next(iter(failures), None)
        odds.append(
            Odds(case.family, seeds, rate.passed, rate.interval(), graded, rate.chance_of(graded), measured, first)
        )
    return odds

"""The words and figures that all formats share, so that they agree."""

import math
from typing import NamedTuple

from grader.report import Report, TestResult

GUTTER = "| "  # keeps a student's text from starting a line, where a CI runner would obey it


class Finding(NamedTuple):
    """What one or more tests have to say."""

    tests: list[str]
    result: TestResult


def points(report: Report) -> str:
    return "withheld" if report.points is None else f"{report.points} / {report.max_points}"


def percent(score: float | None) -> str:
    """Rounds down, so that only a full score reads 100%."""
    return "-" if score is None else f"{math.floor(score * 100 + 1e-6)}%"


def total(report: Report) -> str:
    return f"Points: {report.course_grade or points(report)}"


def figures(result: TestResult) -> tuple[str, str, str]:
    """The score, the CPU time and the memory."""
    time = "-" if result.cpu_time is None else f"{result.cpu_time:.2f} / {result.cpu_time_limit:g} s"
    memory = "-" if result.memory is None else f"{result.memory / 1024:.0f} / {result.memory_limit / 1024:.0f} MB"
    return percent(result.score), time, memory


def explanation(result: TestResult) -> str:
    """For a format whose lines may reach a CI log."""
    return "\n".join(GUTTER + line for line in result.explanation.splitlines())


def findings(report: Report) -> list[Finding]:
    """The tests that have a message. Those with the same one are given together."""
    found: dict[tuple[str, str | None], Finding] = {}
    for result in report.test_results:
        if result.message or result.diagnosis:
            found.setdefault((result.message, result.diagnosis), Finding([], result)).tests.append(result.test_name)
    return list(found.values())


def remarks(report: Report) -> list[str]:
    lines = [report.course_note] if report.course_note else []
    if report.graded_file:
        lines.append(f"Graded file: {report.graded_file}")
    lines += report.warnings
    if report.status == "grader_error" and not report.course_grade:
        lines.append("The grader failed, so there is no grade. This is not the submission's fault.")
    if report.public_tests_left_out:
        lines.append("Only some tests were run, so these points are not the grade.")
    if count := report.hidden_tests_left_out:
        lines.append(f"The final grade also counts {count} hidden test{'s' * (count > 1)}.")
    if not report.confined:
        lines.append("The code ran unconfined.")
    return lines


def main_cause(report: Report) -> str:
    """One line on why points were lost."""
    if report.status == "ambiguous":
        return report.why_withheld
    failed = [result for result in report.test_results if result.verdict not in ("passed", "skipped")]
    named = dict.fromkeys(result.diagnosis_name.replace("_", " ") for result in failed if result.diagnosis_name)
    if named:
        return ", ".join(named)
    verdicts = dict.fromkeys(result.verdict for result in failed)
    return "; ".join(
        f"{verdict}: {', '.join(r.test_name for r in failed if r.verdict == verdict)}" for verdict in verdicts
    )

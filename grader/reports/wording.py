"""The words and figures that all formats share, so that they agree."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from grader.report import CodeWarning, Report, TestResult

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
    if report.course_grade or report.points is None:
        return f"Points: {report.course_grade or points(report)}"
    results = report.test_results
    unjudged = sum(map(_is_unjudged, results))
    if report.public_tests_left_out:
        passed = sum(result.verdict == "passed" for result in results) - unjudged
        return f"Tests passed: {passed} of {len(results)}" + (f", and {unjudged} not judged in full" * bool(unjudged))
    if unjudged and report.points:
        return f"Points: {points(report)} at most, with {unjudged} of {len(results)} tests not judged in full"
    return f"Points: {points(report)}"


def verdict(result: TestResult) -> str:
    """A handout's test passes whatever it cannot judge, which must not read as a success."""
    return f"{result.judged} judged" if _is_unjudged(result) else result.verdict


def _is_unjudged(result: TestResult) -> bool:
    return result.verdict == "passed" and result.judged != "fully"


def figures(result: TestResult) -> tuple[str, str, str]:
    """The score, the CPU time and the memory."""
    time = "-" if result.cpu_time is None else f"{result.cpu_time:.2f} / {result.cpu_time_limit:g} s"
    memory = "-" if result.memory is None else f"{result.memory / 1024:.0f} / {result.memory_limit / 1024:.0f} MB"
    return percent(None if _is_unjudged(result) else result.score), time, memory


def advice(report: Report, result: TestResult) -> list[str]:
    """All that there is to say of a test, line by line."""
    command = report.rerun_command(result)
    return [*result.explanation.splitlines(), *([f"To run this test again: {command}"] if command else [])]


def in_gutter(lines: list[str]) -> str:
    """For a format whose lines may reach a CI log."""
    return "\n".join(GUTTER + line for line in lines)


def findings(report: Report) -> list[Finding]:
    """Each cause once: tests with the same diagnosis are given together, as are those with one line or message."""
    found: dict[tuple[str, str | None], Finding] = {}
    warned: set[CodeWarning] = set()
    # What names a cause or a line comes before what only shows its effects.
    for result in sorted(report.test_results, key=lambda each: (not each.diagnosis, not each.source, each.hidden)):
        if not (result.message or result.diagnosis):
            continue
        key = "" if result.diagnosis and result.verdict == "wrong" else result.message, result.diagnosis
        if result.score is None:  # the first line says why the grade is withheld, and the others only where
            key = "withheld", result.diagnosis or result.message.partition("\n")[0]
        elif result.worked_example and not result.diagnosis:
            key = next((same for same, each in found.items() if _is_same_line(each.result, result)), key)
        if key not in found:
            news = tuple(each for each in result.warnings if each not in warned and result.verdict != "passed")
            warned.update(news)
            found[key] = Finding([], replace(result, warnings=news))
        found[key].tests.append(result.test_name)
    return list(found.values())


def _is_same_line(one: TestResult, other: TestResult) -> bool:
    return bool(one.worked_example) and (one.file, one.cell, one.line) == (other.file, other.cell, other.line)


def remarks(report: Report) -> list[str]:
    lines = [report.course_note] if report.course_note else []
    if report.graded_file:
        lines.append(f"Graded file: {report.graded_file}")
    lines += report.warnings
    if report.status == "grader_error" and not report.course_grade:
        lines.append("The grader failed, so there is no grade. This is not the submission's fault.")
    if report.is_recorded and report.points is not None and not report.public_tests_left_out:
        lines.append("These points are an estimate. A handout's tests catch most mistakes, and grading catches more.")
    if report.unrecorded_tests:
        lines.append(f"Only grading runs these public tests: {', '.join(report.unrecorded_tests)}.")
    if report.public_tests_left_out:
        lines.append("Only some tests were run, so this is not the grade.")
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

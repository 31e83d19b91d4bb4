"""A report as Gradescope's results.json."""

from typing import Any

from msgspec.structs import replace

from grader.report import Report, TestResult
from grader.reports import json, wording


def render(report: Report) -> str:
    """The top-level score is the grade. Tests carry none, since ReCodEx's points are not a sum over tests."""
    shown = report.for_student()
    graded = [f"Graded file: {report.graded_file}"] if report.graded_file else []
    return json.render(
        {
            "score": report.points,
            "output": "\n".join([wording.total(report), *graded, *report.warnings]),
            "output_format": "text",
            "test_output_format": "text",
            "test_name_format": "text",
            "stdout_visibility": "hidden",
            "tests": [_test(shown, result) for result in shown.test_results],
        }
    )


def _test(report: Report, result: TestResult) -> dict[str, Any]:
    lines = wording.advice(report, result)
    first = next((each.tests[0] for each in wording.findings(report) if result.test_name in each.tests[1:]), None)
    if first and result.diagnosis and result.verdict == "wrong":
        evidence = replace(result, diagnosis=None, worked_example="", warnings=())
        lines = [f"The cause is the same as in {first}.", *wording.advice(report, evidence)]
    return {
        "name": f"{result.test_name}: {result.title}",
        "status": "passed" if result.verdict == "passed" else "failed",
        "output": "\n".join([f"{result.verdict}, {wording.percent(result.score)}", *lines]),
        # Gradescope withholds the total if any test is hidden. `Report.for_student` has left out such a test's details.
        "visibility": "visible",
    }

"""A report as Gradescope's results.json."""

from typing import Any

from grader.report import Report, TestResult
from grader.reports import json, wording


def render(report: Report) -> str:
    """The top-level score is the grade. Tests carry none, since ReCodEx's points are not a sum over tests."""
    graded = [f"Graded file: {report.graded_file}"] if report.graded_file else []
    return json.render(
        {
            "score": report.points,
            "output": "\n".join([wording.total(report), *graded, *report.warnings]),
            "output_format": "text",
            "test_output_format": "text",
            "test_name_format": "text",
            "stdout_visibility": "hidden",
            "tests": [_test(result) for result in report.for_student().test_results],
        }
    )


def _test(result: TestResult) -> dict[str, Any]:
    return {
        "name": f"{result.test_name}: {result.title}",
        "status": "passed" if result.verdict == "passed" else "failed",
        "output": f"{result.verdict}, {wording.percent(result.score)}\n{result.explanation}".strip(),
        # Gradescope withholds the total if any test is hidden. `Report.for_student` has left out such a test's details.
        "visibility": "visible",
    }

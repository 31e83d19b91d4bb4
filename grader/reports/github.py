"""Annotations on the student's lines, as GitHub Actions reads them from a step's output."""

import os
from pathlib import Path

from grader.report import Report
from grader.reports import wording

_MAX_ERRORS = 10  # a step shows no more


def annotations(report: Report, folder: Path) -> str:
    """`folder` holds the submission's files."""
    workspace = os.environ.get("GITHUB_WORKSPACE") or "."
    lines = []
    for tests, result in wording.findings(report):
        if result.verdict != "passed":
            properties = {"title": f"{', '.join(tests)}: {result.verdict}"}
            if result.file:
                file = Path(os.path.relpath(folder / result.file, workspace)).as_posix()
                line = {} if result.cell else {"line": str(result.line)}  # GitHub would count it in a notebook's JSON
                properties = {"file": file, **line, **properties}
            text = "\n".join(wording.advice(report, result))
            listed = ",".join(f"{key}={_property(value)}" for key, value in properties.items())
            lines.append(f"::error {listed}::{_data(text)}\n")
    return "".join(lines[:_MAX_ERRORS]) + f"::notice title={_property(report.assignment)}::{wording.total(report)}\n"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")

"""Renderings of the one result record in `grader.report`."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.report import Report

# Each format's module, which has a `render(report)`.
FORMATS = {"text": "text", "json": "json", "html": "pages", "junit": "junit", "markdown": "markdown"}


def render(report: "Report", format_name: str) -> str:
    return str(importlib.import_module(f"{__name__}.{FORMATS[format_name]}").render(report))

"""Self-contained HTML pages."""

from collections.abc import Mapping, Sequence

import jinja2

from grader.formats import wording
from grader.report import Report

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.formats"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals["wording"] = wording


def class_page(reports: Sequence[Report], links: Mapping[tuple[str, str], str]) -> str:
    """`links` leads from a student and an assignment to the feedback."""
    return _templates.get_template("class.html").render(reports=reports, links=links)

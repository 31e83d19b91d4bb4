"""Self-contained HTML pages."""

import jinja2

from grader.formats import plot, wording
from grader.report import Report

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.formats"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(wording=wording, plot=plot)


def render(report: Report) -> str:
    return templates.get_template("report.html").render(report=report)

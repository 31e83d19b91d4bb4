"""Self-contained HTML pages."""

import jinja2
from markupsafe import Markup, escape

from grader.report import Report
from grader.reports import plot, wording
from grader.text import one_line

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.reports"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(wording=wording, plot=plot)
templates.filters["one_line"] = one_line
# A page may be printed into a CI log, where a student's text must not start a line.
templates.filters["lines"] = lambda text: escape(text).replace("\n", Markup("&#10;"))


def render(report: Report) -> str:
    return templates.get_template("report.html").render(report=report)

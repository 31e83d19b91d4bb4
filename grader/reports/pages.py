"""HTML pages. Each is one file that holds its own styles and asks the network for nothing."""

import functools
import re
from collections.abc import Mapping

import jinja2
import msgspec
from markupsafe import Markup, escape

from grader.report import Curve, Report
from grader.reports import causes, listings, plot, wording
from grader.text import one_line

_VERDICTS = {
    "passed": "Passed",
    "wrong": "Wrong",
    "crashed": "Crashed",
    "time": "Too slow",
    "memory": "Out of memory",
    "skipped": "Skipped",
    "grader_error": "Grader failed",
}


def render(report: Report, files: Mapping[str, bytes] | None = None, name: str = "") -> str:
    """The student's page. With their `files`, it shows the lines at fault. `name` stands in for their id."""
    return _student_templates().get_template("report.html").render(report=report, files=files or {}, name=name)


def environment(*packages: str) -> jinja2.Environment:
    """Finds templates in these packages, and then in this one."""
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (*packages, "grader.reports")]),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(wording=wording, causes=causes, listings=listings, plot=plot)
    templates.globals.update(verdicts=_VERDICTS, drawing=_drawing)
    templates.filters.update(one_line=one_line, lines=_lines, prose=_prose)
    return templates


@functools.cache
def _student_templates() -> jinja2.Environment:
    return environment()


def _drawing(curve: Curve) -> Markup:
    return _drawing_of(msgspec.msgpack.encode(curve))


@functools.lru_cache(maxsize=64)  # the student's page and the staff's show the same curves
def _drawing_of(encoded: bytes) -> Markup:
    curve = msgspec.msgpack.decode(encoded, type=Curve)
    return Markup(_student_templates().get_template("curve.svg").render(curve=curve))


def _lines(text: str) -> Markup:
    """A page may be printed into a CI log, where a student's text must not start a line."""
    return escape(text).replace("\n", Markup("&#10;"))


def _prose(text: str) -> Markup:
    """Messages put code between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(_lines(text))))

"""Fills in the staff's templates, and says where each page lies."""

import base64
import functools
import hashlib
from importlib import resources
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from grader.classroom.outputs.folder import folder_name
from grader.classroom.pages import words
from grader.classroom.rules.standings import STATUSES, Standing
from grader.classroom.store.memory import Likeness
from grader.reports import pages

REVIEW_FOLDER = "review"


def submission_path(standing: Standing) -> str:
    """Like all paths here, it starts from the results' folder."""
    return f"{REVIEW_FOLDER}/{standing.assignment}/students/{folder_name(standing.person.id)}.html"


def likeness_path(assignment: str, likeness: Likeness) -> str:
    """A link to it stays good when other findings come and go."""
    members = repr([[member.key for member in group] for group in likeness.groups])
    return f"{REVIEW_FOLDER}/{assignment}/similar/{hashlib.sha256(members.encode()).hexdigest()[:12]}.html"


def render(page: str, root: str, **values: object) -> str:
    """Fills in PAGE.html, which may run PAGE.js and nothing else. `root` leads from the page to the results' folder."""
    script, script_hash = _script(page)
    template = _templates().get_template(f"{page}.html")
    return template.render(values, root=root, script=script, script_hash=script_hash)


@functools.cache
def _templates() -> jinja2.Environment:
    templates = pages.environment("grader.classroom.pages")
    templates.globals.update(words=words, STATUSES=STATUSES, submission_path=submission_path)
    templates.filters["quoted"] = quote
    return templates


@functools.cache
def _script(page: str) -> tuple[Markup, str]:
    """The page's policy admits this script alone, by its hash, so nothing in a name or a file could ever run."""
    folder = resources.files("grader.classroom.pages") / "templates"
    script = "".join((folder / name).read_text(encoding="utf-8") for name in ("staff.js", f"{page}.js"))
    return Markup(script), base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()

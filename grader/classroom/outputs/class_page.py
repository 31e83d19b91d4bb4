"""index.html: the whole class on one self-contained page."""

import base64
import hashlib
from importlib import resources

from grader.classroom.attention import by_kind
from grader.classroom.outputs import feedback, overview
from grader.reports.pages import templates


def render(shown: overview.Overview) -> str:
    # The page's policy admits this script alone, by its hash, so nothing in a name could ever run.
    script = resources.files("grader.reports").joinpath("templates/class.js").read_text(encoding="utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return templates.get_template("class.html").render(
        shown=shown,
        overview=overview,
        feedback_path=feedback.feedback_path,
        attention=by_kind(shown.notices),
        script=script,
        script_hash=script_hash,
    )

"""Finds the ReCodEx ids that a team lists on the comment lines of its solution."""

import re

from grader.classroom.downloads.layouts import UUID
from grader.submission.files import is_python
from grader.submission.submission import Submission

MAX_LISTED = 50
_COMMENT = re.compile(rb"#[^\r\n]*")
_ID = re.compile(UUID.encode())


def listed_ids(submission: Submission) -> tuple[str, ...]:
    sources = (source for name, source in submission.files.items() if is_python(name))
    comments = b"\n".join(comment for source in sources for comment in _COMMENT.findall(source))
    return tuple(found.decode() for found in sorted(set(_ID.findall(comments.lower())))[:MAX_LISTED])

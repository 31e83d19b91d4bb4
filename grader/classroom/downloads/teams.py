"""Finds the ReCodEx ids that a team lists on the comment lines of its solution, or in a notebook's text cells."""

import re

from grader.classroom.downloads.layouts import UUID
from grader.submission.sources import sources_of
from grader.submission.submission import Submission

MAX_LISTED = 50
_COMMENT = re.compile(rb"#[^\r\n]*")
_ID = re.compile(UUID.encode())


def listed_ids(submission: Submission) -> tuple[str, ...]:
    sources = sources_of(submission.files)
    remarks = [comment for source in sources for comment in _COMMENT.findall(source.whole)]
    remarks += [cell.text.encode(errors="replace") for each in sources for cell in each.cells if cell.kind != "code"]
    comments = b"\n".join(remarks)
    return tuple(found.decode() for found in sorted(set(_ID.findall(comments.lower())))[:MAX_LISTED])

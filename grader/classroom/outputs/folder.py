"""The folder that `rlgrade grade` writes."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader.classroom.rules.standings import Standing
from grader.errors import CannotGrade
from grader.report import Report
from grader.reports import json, render
from grader.submission.files import MAX_NAME_BYTES

_SUFFIXES = "json", "txt", "html"


def write_whole(path: Path, text: str) -> None:
    """A reader, or a crash, finds the old file or the new one, never a part."""
    draft = path.with_name(".draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", newline="")
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise CannotGrade(
            f"Cannot write {path}: {error.strerror}. Once that is mended, run the same command again."
        ) from error


def folder_name(student_id: str) -> str:
    """An id from a sheet can be any text, and must stay one folder."""
    name = re.sub(r"^\.|[/\\%]", lambda found: f"%{ord(found[0]):02X}", student_id)
    return name if len(name.encode()) <= MAX_NAME_BYTES else hashlib.sha256(name.encode()).hexdigest()


def feedback_path(standing: Standing) -> str:
    """Without the format's suffix."""
    return f"feedback/{folder_name(standing.student.id)}/{standing.assignment}"


def own_report(standing: Standing) -> Report:
    assert standing.report
    note = None
    if standing.total is not None and (standing.total, standing.max_points) != (
        standing.report.points,
        standing.report.max_points,
    ):
        why = f" ({', '.join(standing.remarks)})" if standing.remarks else ""
        bonus = f", and {standing.bonus} bonus" if standing.bonus else ""
        note = (
            f"In the course, this assignment gives you {standing.points} of {standing.max_points} points{bonus}{why}."
        )
    return replace(standing.report, student=standing.student.id, course_note=note)


def remove_other_feedback(folder: Path, standings: Sequence[Standing]) -> None:
    """A corrected roster can give work to another student. Its feedback must not stay with the first."""
    names = {f"{name}.{suffix}" for name in {each.assignment for each in standings} for suffix in _SUFFIXES}
    current = {folder / feedback_path(each) for each in standings if each.attempt}
    for path in list(folder.glob("feedback/*/*")):
        if path.name in names and path.with_suffix("") not in current:
            path.unlink()
            with suppress(OSError):  # other assignments' feedback may be left
                path.parent.rmdir()


def write_feedback(folder: Path, standings: Iterable[Standing]) -> None:
    """The JSON goes first and comes back last, so where it is up to date, the other files are too."""
    for standing in filter(lambda each: each.attempt, standings):
        shown, stem = own_report(standing).for_student(), folder / feedback_path(standing)
        record, text, page = (Path(f"{stem}.{suffix}") for suffix in _SUFFIXES)
        content = json.render(shown)
        if record.exists() and text.exists() and page.exists() and record.read_bytes() == content.encode():
            continue
        record.unlink(missing_ok=True)
        write_whole(text, render(shown, "text"))
        write_whole(page, render(shown, "html"))
        write_whole(record, content)

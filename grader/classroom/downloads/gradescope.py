"""Reads who handed in what, and when, from the metadata of a Gradescope export."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import yaml
from dateutil import parser
from msgspec import Struct

from grader.classroom.downloads.layouts import GRADESCOPE_METADATA, HandIn, Sender, Survey, tidy
from grader.classroom.people.person import is_placeholder
from grader.errors import CannotGrade
from grader.submission.files import alone

MAX_METADATA_MEGABYTES = 500
_MAX_DEPTH = 100
# Every value stays text, so an id of 007 keeps its zeros, and no tag can name a class.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _Submitter(Struct, rename=lambda name: f":{name}"):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Record(Struct, rename=lambda name: f":{name}"):
    submitters: list[_Submitter] = []
    created_at: str = ""


def survey_export(entries: Sequence[Path]) -> tuple[Survey, list[Path]]:
    """Also returns the entries that the metadata gives no submitter for."""
    others = {path.name: path for path in entries}
    found = Survey()
    records = _read(others.pop(GRADESCOPE_METADATA))
    names = Counter(one.name for record in records.values() for one in record.submitters if not _id_of(one))
    for folder, record in records.items():
        # Namesakes with neither an id nor an address are told apart by their folders.
        people = [
            (_id_of(one) or tidy(one.name if names[one.name] == 1 else f"{one.name} {folder}"), one)
            for one in record.submitters
            if _id_of(one) or tidy(one.name)
        ]
        if folder not in others:
            found.doubts += [
                f"{key}: not graded, since the export lacks the folder {tidy(folder)}." for key, _ in people
            ]
        elif people:
            path, time = others.pop(folder), _time(record.created_at)
            team = tuple(key for key, _ in people) if len(people) > 1 else ()
            for key, one in people:
                addresses = (tidy(one.email),) if "@" in one.email else ()
                sender = Sender(key, tidy(one.name), "gradescope", addresses, team, time)
                found.hand_ins.append(HandIn(sender, alone(path)))
    # Of two submissions by one student, the later one is to come last.
    found.hand_ins.sort(
        key=lambda each: (each.sender.student, each.sender.submitted_at or datetime.min.replace(tzinfo=UTC))
    )
    return found, list(others.values())


def _id_of(submitter: _Submitter) -> str:
    return next((tidy(text) for text in (submitter.sid, submitter.email) if not is_placeholder(text)), "")


def _read(path: Path) -> dict[str, _Record]:
    if path.stat().st_size > MAX_METADATA_MEGABYTES << 20:
        raise CannotGrade(f"{path.name} is larger than {MAX_METADATA_MEGABYTES} MB.")
    # Ruby ends a text that has trailing blank lines with `...`, even in the middle of the document.
    content = re.sub(rb"(?m)^\.\.\.[ \t]*\r?$", b"", path.read_bytes())
    try:
        depth = 0
        for event in yaml.parse(content, _Loader):  # building the tree would overflow the C stack first
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                raise CannotGrade(f"{path.name} is nested more than {_MAX_DEPTH} deep.")
        parts = msgspec.convert([part or {} for part in yaml.load_all(content, _Loader)], list[dict[str, _Record]])
        return {folder: record for part in parts for folder, record in part.items()}
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise CannotGrade(f"{path.name} is not Gradescope's list of submissions: {error}") from error


def _time(text: str) -> datetime | None:
    try:
        time = parser.parse(text)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)  # YAML's default zone
    except (ValueError, OverflowError):
        return None

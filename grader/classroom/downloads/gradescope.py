"""Reads who handed in what, and when, from the metadata of a Gradescope export."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import yaml
from dateutil import parser
from msgspec import Struct

from grader.classroom.downloads.layouts import GRADESCOPE_METADATA, HandIn, Sender, Survey, tidy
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
    for name, record in _read(others.pop(GRADESCOPE_METADATA)).items():
        people = {key: one for one in record.submitters if (key := tidy(one.sid or one.email or one.name))}
        if name not in others:
            found.doubts += [f"{key}: not graded, since the export lacks the folder {tidy(name)}." for key in people]
        elif people:
            path, time, team = others.pop(name), _time(record.created_at), tuple(people) if len(people) > 1 else ()
            for key, one in people.items():
                sender = Sender(key, tidy(one.name), "gradescope", (tidy(one.email),) if one.email else (), team, time)
                found.hand_ins.append(HandIn(sender, alone(path)))
    # Of two submissions by one student, the later one is to come last.
    found.hand_ins.sort(
        key=lambda each: (each.sender.student, each.sender.submitted_at or datetime.min.replace(tzinfo=UTC))
    )
    return found, list(others.values())


def _read(path: Path) -> dict[str, _Record]:
    if path.stat().st_size > MAX_METADATA_MEGABYTES << 20:
        raise CannotGrade(f"{path.name} is larger than {MAX_METADATA_MEGABYTES} MB.")
    content = path.read_bytes()
    try:
        depth = 0
        for event in yaml.parse(content, _Loader):  # building the tree would overflow the C stack first
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                raise CannotGrade(f"{path.name} is nested more than {_MAX_DEPTH} deep.")
        return msgspec.convert(yaml.load(content, _Loader) or {}, dict[str, _Record])
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise CannotGrade(f"{path.name} is not Gradescope's list of submissions: {error}") from error


def _time(text: str) -> datetime | None:
    try:
        time = parser.parse(text)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)  # YAML's default zone
    except (ValueError, OverflowError):
        return None

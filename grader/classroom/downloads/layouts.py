"""How each platform names the entries of its download, and so who handed in which files."""

import re
import statistics
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct

from grader.submission.files import alone
from grader.submission.sources import holds_source
from grader.text import one_line

Platform = Literal["folder", "recodex", "moodle", "canvas", "gradescope"]

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_NO_NAME = "unnamed"
GRADESCOPE_METADATA = "submission_metadata.yml"
_RECODEX = re.compile(rf"(?:(?P<name>.*)-)?(?P<id>{UUID})")
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS_IDS = r"(?:(?P<late>LATE|late)_)?(?P<id>\d+)_(?:(?P<serial>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
_CANVAS = re.compile(rf"(?P<name>[^.]*?)_{_CANVAS_IDS}")
_CANVAS_ANONYMOUS = re.compile(r"(?P<name>)(?:(?P<late>LATE)_)?anon_(?P<id>[^\W_]+)_(?:(?P<serial>\d+)_)?(?P<file>.+)")
_CANVAS_AFTER_A_NUMBER = re.compile(rf"(?P<name>[^.]*?_\d+)_{_CANVAS_IDS}")  # a group called `Team 1`
# Canvas marks a second upload of a file before the first dot of its name, or in some versions before the last.
_CANVAS_COPY = re.compile(rf"^([^.]*)-(?:{UUID}|\d+)(?=\.|$)|-(?:{UUID}|\d+)(?=\.[^.]+$)")
_ARCHIVE_SUFFIX = re.compile(r"\.(zip|rar|7z|tgz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)


class Sender(Struct, frozen=True, omit_defaults=True):
    """What the platform says of a submission."""

    student: str  # the id there
    name: str = ""
    platform: Platform = "folder"
    aliases: tuple[str, ...] = ()  # e-mail addresses and other ids
    team: tuple[str, ...] = ()  # all members' ids, where the platform knows of a team
    submitted_at: datetime | None = None  # without a zone, it is in the course's
    late: bool = False  # Canvas says only this much
    serial: int = 0  # Canvas numbers the files as they are uploaded
    draft: bool = False  # in Moodle: uploaded, but not submitted
    time_unread: bool = False  # Moodle's worksheet had a time for it, in a form that we cannot read

    @property
    def account(self) -> str:
        """Tells it from all other senders. Students type their Gradescope id, and Moodle numbers groups like people."""
        if self.platform == "gradescope":
            return f"{self.student}/{self.aliases[0].casefold() if self.aliases else self.name}"
        return f"{self.student}/{self.name}" if self.platform == "moodle" else self.student

    @property
    def label(self) -> str:
        return f"{self.student} ({self.name})" if self.name else self.student


@dataclass(frozen=True)
class HandIn:
    sender: Sender
    files: dict[str, Path]  # files and folders, by their names within the submission


@dataclass
class Survey:
    hand_ins: list[HandIn] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # for the instructor to look at


def tidy(text: str) -> str:
    """A name or id as it is stored and shown. macOS spells accents in a way of its own."""
    return one_line(unicodedata.normalize("NFC", text).strip(), 255)


def is_submission(path: Path) -> bool:
    return path.is_dir() or holds_source(path.name) or bool(_ARCHIVE_SUFFIX.search(path.name))


def owner_named_by(path: Path) -> str:
    """`ada` for `ada/`, `ada.py.txt` and `ada.tar.gz`."""
    if path.is_dir():
        return path.name
    if archive := _ARCHIVE_SUFFIX.search(path.name):
        return path.name[: archive.start()]
    return Path(re.sub(r"(?i)\.txt$", "", path.name)).stem


def platform_of(entries: Sequence[Path]) -> Platform:
    """The platform whose naming at least half of the entries follow."""
    if any(path.name == GRADESCOPE_METADATA for path in entries):
        return "gradescope"
    platforms: tuple[Platform, ...] = "moodle", "recodex", "canvas"
    for platform in platforms:
        matches = [found for path in entries if (found := _match(platform, path))]
        # Files that people name themselves, as ada_2026_01_bandits.py, look like Canvas's but share the "id".
        one_name_each = len({(found["id"], found["name"]) for found in matches}) == len({m["id"] for m in matches})
        if matches and 2 * len(matches) >= len(entries) and (platform != "canvas" or one_name_each):
            return platform
    return "folder"


def survey(entries: Sequence[Path], prefixes: Sequence[str]) -> Survey:
    """`prefixes` are what the names of cloned repositories may start with, before a hyphen and the login."""
    platform = platform_of(entries)
    if platform == "gradescope":
        from grader.classroom.downloads.gradescope import survey_export

        found, others = survey_export(entries)
    else:
        found, others = _survey_named(platform, entries)
    plain = _survey_plain(others, prefixes, {each.sender.student for each in found.hand_ins})
    if platform != "folder":
        plain.doubts += [
            f"{each.sender.student}: graded under this name, since it is not in {platform.title()}'s form."
            for each in plain.hand_ins
        ]
    return Survey(found.hand_ins + plain.hand_ins, found.doubts + plain.doubts)


def _match(platform: Platform, path: Path) -> re.Match[str] | None:
    if platform == "canvas" and path.is_file():
        return _CANVAS_ANONYMOUS.fullmatch(path.name) or _CANVAS.fullmatch(path.name)
    if platform == "recodex" and path.is_dir():
        return _RECODEX.fullmatch(path.name)
    return _MOODLE.fullmatch(path.name) if platform == "moodle" else None


def _survey_named(platform: Platform, entries: Sequence[Path]) -> tuple[Survey, list[Path]]:
    """Also returns the entries that are not named in the platform's way."""
    owned: dict[str, list[tuple[dict[str, str], Path]]] = defaultdict(list)
    matches = {path: found for path in entries if (found := _match(platform, path))}
    others = [path for path in entries if path not in matches]
    doubts = _reread_canvas_names(matches) if platform == "canvas" else []
    for path, found in matches.items():
        owned[found["id"] or found["name"]].append((found.groupdict(""), path))
    hand_ins = []
    for student, members in owned.items():
        files: dict[str, Path] = {}
        for parts, path in members:
            name = parts.get("file", "").strip(".") or ("" if path.is_dir() else _NO_NAME)
            files[f"{len(files)}/{name}" if name in files else name] = path
        late = any(parts.get("late") for parts, _ in members)
        serial = max(int(parts.get("serial", "")[:18] or 0) for parts, _ in members)
        sender = Sender(tidy(student) or _NO_NAME, tidy(members[0][0]["name"]), platform, late=late, serial=serial)
        hand_ins.append(HandIn(sender, _with_first_names(files) if platform == "canvas" else files))
    return Survey(hand_ins, doubts), others


def _reread_canvas_names(matches: dict[Path, re.Match[str]]) -> list[str]:
    """Of three numbers in a row, the first may end a name or the last may start a file's. Returns what is in doubt."""
    rivals = {
        path: rival
        for path, found in matches.items()
        if found["name"] and not found["late"] and (rival := _CANVAS_AFTER_A_NUMBER.fullmatch(path.name))
        # Any later number is one that the student typed, and must not name the sender.
        if rival.start("id") == found.start("serial")
        if rival["serial"] and rival["serial"][0] != "0" and int(rival["serial"]) > int(rival["id"])
    }
    # The files of one assignment were uploaded within weeks, so their serial numbers are close.
    serials = [int(found["serial"]) for path, found in matches.items() if path not in rivals and found["serial"]]
    typical = statistics.median_low(serials) if serials else None
    doubts = []
    for path, rival in rivals.items():
        first = matches[path]
        if typical is None:
            rival_fits = len(first["id"]) <= 2
        else:
            rival_fits = abs(int(rival["serial"]) - typical) < abs(int(first["serial"]) - typical)
        matches[path] = rival if rival_fits else first
        doubts.append(f"{tidy(path.name)}: taken to be from Canvas's user {matches[path]['id']}. Check that it is.")
    return doubts


def _with_first_names(files: dict[str, Path]) -> dict[str, Path]:
    """Canvas turns a second upload of q.npy into q-1.npy. The code may ask for either name, so it gets both."""
    first_names = {name: _CANVAS_COPY.sub(r"\1", name, count=1) for name in files}
    uses = Counter(first_names.values())
    return {first: files[name] for name, first in first_names.items() if uses[first] == 1} | files


def _survey_plain(entries: Sequence[Path], prefixes: Sequence[str], taken: set[str]) -> Survey:
    found = Survey()
    names = {}
    for path in entries:
        if is_submission(path):
            names[path] = tidy(owner_named_by(path)) or _NO_NAME
        else:
            found.doubts.append(
                f"{tidy(path.name)}: not graded, since it is no folder, Python file, notebook or archive."
            )
    for prefix in prefixes:
        if all(re.match(rf"{re.escape(prefix)}-.", name, re.IGNORECASE) for name in names.values()):
            names = {path: name[len(prefix) + 1 :] for path, name in names.items()}
            break
    uses = Counter([*names.values(), *taken])
    for path, name in names.items():
        if uses[name] > 1:
            name = tidy(path.name) or _NO_NAME
            found.doubts.append(f"{name}: one of several submissions under one name. Each has its own result.")
        found.hand_ins.append(HandIn(Sender(name), alone(path)))
    return found

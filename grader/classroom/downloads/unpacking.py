"""Unpacks a class's zip. Nothing lands outside the folder, and one student's odd file stops nobody else's."""

import errno
import itertools
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

from grader.errors import CannotGrade
from grader.submission.files import (
    BROKEN_ZIP,
    MAX_FOLDER_DEPTH,
    Ambiguous,
    Refused,
    is_litter,
    member_path,
    member_place,
    open_archive,
)
from grader.text import one_line

MAX_CLASS_FILES = 200_000
MAX_CLASS_GIGABYTES = 4
_BAD_NAME = errno.ENAMETOOLONG, errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.EINVAL


def unpack(source: Path, folder: Path) -> tuple[list[str], dict[Path, str]]:
    """Returns a line on each member that was left out, and the same for the places of those that cannot be read."""
    if not source.stat().st_size:
        raise CannotGrade(f"{source} is empty. ReCodEx gives such a file when nobody has handed anything in.")
    left_out = []
    damaged: dict[Path, str] = {}
    try:
        with open_archive(source, str(source)) as archive:
            members = archive.infolist()
            # zipfile stops at a member's stated size, so the stated sizes bound what is written.
            if len(members) > MAX_CLASS_FILES or sum(one.file_size for one in members) > MAX_CLASS_GIGABYTES << 30:
                raise Refused(f"{source} unpacks to more than {MAX_CLASS_FILES:,} files or {MAX_CLASS_GIGABYTES} GB.")
            for member in members:
                try:
                    _unpack_member(archive, member, folder)
                except Refused as refusal:
                    left_out.append(one_line(f"{member.filename}: left out. {refusal}", 600))
                    if isinstance(refusal, Ambiguous):
                        place = member_place(member)
                        damaged |= {folder / each: left_out[-1] for each in (place, *place.parents)}
                        with suppress(OSError):
                            (folder / place).touch()  # its name may be all that tells of its sender
    except Refused as refusal:
        raise CannotGrade(str(refusal)) from refusal
    return left_out, damaged


def _unpack_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> None:
    place = member_place(member)
    if len(place.parts) > 2 * MAX_FOLDER_DEPTH:
        raise Refused("Its folders are nested too deeply.")
    try:
        # Even a folder with nothing but litter in it is somebody's submission.
        parents = place.parts if member.is_dir() else place.parts[:-1]
        folder.joinpath(*itertools.takewhile(lambda part: not is_litter(part), parents)).mkdir(
            parents=True, exist_ok=True
        )
        if path := member_path(member):
            with archive.open(member) as packed, (folder / path).open("xb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
    except BROKEN_ZIP as error:
        raise Ambiguous(f"It is damaged or encrypted ({error}).") from error
    except OSError as error:
        if error.errno not in _BAD_NAME:
            raise
        raise Refused(f"{error.strerror}.") from error

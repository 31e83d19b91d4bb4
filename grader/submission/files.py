"""Reads one submission's files into memory. Links are never followed, and nothing is unpacked to disk."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO

MAX_FILES = 200
MAX_MEGABYTES = 50
MAX_FOLDER_DEPTH = 12
MAX_ARCHIVE_NESTING = 2
MAX_ENTRIES = 20_000  # counts litter and empty folders too
MAX_NAME_BYTES = 255

_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "venv", "site-packages", "node_modules"}
_UTF8_FLAG = 0x800
BROKEN_ZIP = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError
_IMPORT = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*(?:from|import)[ \t]([^\n#]*)", re.MULTILINE)


class Refused(Exception):
    """The files cannot be taken as a submission. The message says why."""


class Ambiguous(Refused):
    """The work may well be right, so a person has to look at the files."""


def is_litter(name: str) -> bool:
    # Where a platform demands two names, people who have one are entered as ". Budi".
    return (name.startswith(".") and not name.startswith(". ")) or name.lower() in _LITTER


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_python(name: str) -> bool:
    return name.lower().endswith(".py")


def alone(path: Path) -> dict[str, Path]:
    """A file or folder as a whole submission. A file keeps its name; a folder's contents lie at the top."""
    return {"" if path.is_dir() else path.name: path}


def imported_names(source: bytes) -> set[str]:
    """The words on import lines. A pattern finds them, since parsing a stranger's code can exhaust the parser."""
    return {word.decode() for line in _IMPORT.findall(source) for word in re.findall(rb"[\w.]+", line)}


def neighbours_used(source: Path, text: bytes) -> list[Path]:
    """The files and folders beside `source` that its `text` imports, or names in quotes."""
    modules = {name.partition(".")[0] for name in imported_names(text)}
    quoted = {os.fsdecode(word) for word in re.findall(rb"""["'/]([^"'/\n]{1,255})(?=["'/])""", text)}
    names = quoted | modules | {f"{module}.py" for module in modules}
    beside = (path for path in source.parent.iterdir() if path.name in names and not is_litter(path.name))
    return sorted(
        path for path in beside if path != source and not path.is_symlink() and (path.is_file() or path.is_dir())
    )


@contextmanager
def open_archive(source: Path | IO[bytes], name: str) -> Iterator[zipfile.ZipFile]:
    """Opens a zip, and turns each way in which one can be broken into a refusal."""
    try:
        with zipfile.ZipFile(source) as archive:
            yield archive
    except BROKEN_ZIP as error:
        raise Ambiguous(f"{name} cannot be read as a zip archive ({error}).") from error


def member_place(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:", member.filename):
        raise Refused(f"The archive member {member.filename} points outside the archive.")
    return path


def member_path(member: zipfile.ZipInfo) -> PurePosixPath | None:
    """Where an archive member belongs, or None for a folder, a link or litter."""
    path = member_place(member)
    is_folder = member.filename.endswith(("/", "\\")) or not path.parts
    if is_folder or stat.S_ISLNK(member.external_attr >> 16) or any(map(is_litter, path.parts)):
        return None
    # Python bounds the output of one read only for these two methods.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Ambiguous(f"{path} is packed with an unusual method. Make an ordinary (deflate) zip.")
    return path


class FileSet:
    """The files of one submission, by their relative paths."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._bytes_left = MAX_MEGABYTES << 20
        self._entries = 0

    def add_file(self, source: Path, path: PurePosixPath) -> None:
        with source.open("rb") as stream:
            self._add(stream, path, nesting=0)

    def add_folder(self, folder: Path, path: PurePosixPath) -> None:
        self._admit(path)
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if is_litter(entry.name):
                continue
            if entry.is_file(follow_symlinks=False):
                self.add_file(Path(entry), path / entry.name)
            elif entry.is_dir(follow_symlinks=False) and not Path(entry, "pyvenv.cfg").exists():
                self.add_folder(Path(entry), path / entry.name)

    def add_with_neighbours(self, source: Path) -> None:
        """Adds a Python file, and those beside it that it imports or names, so that it runs as it does at home."""
        self.add_file(source, PurePosixPath(source.name))
        for other in neighbours_used(source, self.files.get(source.name, b"")):
            if other.is_dir():
                self.add_folder(other, PurePosixPath(other.name))
            elif other.name not in self.files and is_python(other.name):
                self.add_with_neighbours(other)
            elif other.name not in self.files:
                self.add_file(other, PurePosixPath(other.name))

    def _admit(self, path: PurePosixPath) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise Ambiguous(f"The submission has more than {MAX_ENTRIES:,} entries.")
        if len(path.parts) > MAX_FOLDER_DEPTH:
            raise Ambiguous(f"Folders are nested more than {MAX_FOLDER_DEPTH} deep.")
        if len(os.fsencode(path.name)) > MAX_NAME_BYTES:
            raise Refused(f"A file's name is longer than {MAX_NAME_BYTES} bytes.")

    def _add(self, stream: IO[bytes], path: PurePosixPath, nesting: int) -> None:
        self._admit(path)
        content = b"".join(self._read(stream))
        if is_archive(path.name):
            self._add_archive(content, path, nesting + 1)
            # Code may load an archive as data, so it also stays as it is.
        if len(self.files) >= MAX_FILES:
            raise Ambiguous(f"The submission has more than {MAX_FILES} files.")
        if self.files.setdefault(str(path).encode(errors="backslashreplace").decode(), content) != content:
            raise Ambiguous(f"The submission holds two different files named {path}. Keep one.")

    def _read(self, stream: IO[bytes]) -> Iterator[bytes]:
        # Counts what arrives, since an archive can lie about its sizes.
        while chunk := stream.read(1 << 16):
            self._bytes_left -= len(chunk)
            if self._bytes_left < 0:
                raise Ambiguous(f"The submission is larger than {MAX_MEGABYTES} MB, counting what archives unpack to.")
            yield chunk

    def _add_archive(self, content: bytes, path: PurePosixPath, nesting: int) -> None:
        if nesting > MAX_ARCHIVE_NESTING:
            raise Ambiguous(f"Archives are nested more than {MAX_ARCHIVE_NESTING} deep.")
        if content.count(b"PK\x01\x02") > MAX_ENTRIES:
            raise Ambiguous(f"{path} has more than {MAX_ENTRIES:,} entries.")
        with open_archive(io.BytesIO(content), str(path)) as archive:
            for member in archive.infolist():
                if inner := member_path(member):
                    with archive.open(member) as stream:
                        self._add(stream, path.parent / inner, nesting)

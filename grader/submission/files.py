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
from typing import IO, Any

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


def is_tar(name: str) -> bool:
    return name.lower().endswith((".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz"))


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
    return _inside(name)


def _inside(name: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:", name):
        raise Refused(f"The archive member {name} points outside the archive.")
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
    """The files of one submission, by their relative paths. Call `unpack_archives` when all have been added."""

    def __init__(self, megabytes: int = MAX_MEGABYTES) -> None:
        self.files: dict[str, bytes] = {}
        self.empty_folders: list[PurePosixPath] = []
        self._megabytes = megabytes
        self._bytes_left = megabytes << 20
        self._entries = 0

    def add_file(self, source: Path, path: PurePosixPath) -> None:
        if _name_of(path) not in self.files:  # a folder may have brought it already
            with source.open("rb") as stream:
                self._keep(path, self._take(stream, path))

    def add_folder(self, folder: Path, path: PurePosixPath) -> None:
        self._admit(path)
        with os.scandir(folder) as listing:
            entries = sorted((entry for entry in listing if not is_litter(entry.name)), key=lambda entry: entry.name)
        if not entries:
            self.empty_folders.append(path)
        for entry in entries:
            if entry.is_file(follow_symlinks=False):
                self.add_file(Path(entry), path / entry.name)
            elif entry.is_dir(follow_symlinks=False) and not Path(entry, "pyvenv.cfg").exists():
                self.add_folder(Path(entry), path / entry.name)

    def unpack_archives(self) -> None:
        """Code may load an archive as data, so each also stays as it is."""
        seen: set[str] = set()
        nesting = 0
        while archives := [name for name in self.files if (is_archive(name) or is_tar(name)) and name not in seen]:
            if (nesting := nesting + 1) > MAX_ARCHIVE_NESTING:
                raise Ambiguous(f"Archives are nested more than {MAX_ARCHIVE_NESTING} deep.")
            seen.update(archives)
            for name in archives:
                self._unpack(PurePosixPath(name))

    def _unpack(self, archive: PurePosixPath) -> None:
        """Beside the archive, or in a folder of its own if a different file of the same name is there."""
        members = list(self._zip_members(archive) if is_archive(archive.name) else self._tar_members(archive))
        folder = archive.parent
        if any(self.files.get(_name_of(folder / path), content) != content for path, content in members):
            folder /= archive.name.replace(".", "_")
        for path, content in members:
            self._keep(folder / path, content)

    def _zip_members(self, path: PurePosixPath) -> Iterator[tuple[PurePosixPath, bytes]]:
        content = self.files[str(path)]
        if content.count(b"PK\x01\x02") > MAX_ENTRIES:
            raise Ambiguous(f"{path} has more than {MAX_ENTRIES:,} entries.")
        with open_archive(io.BytesIO(content), str(path)) as archive:
            for member in archive.infolist():
                if inner := member_path(member):
                    with archive.open(member) as stream:
                        yield inner, self._take(stream, path.parent / inner)
                elif member.is_dir():
                    self.empty_folders.append(path.parent / member_place(member))

    def _tar_members(self, path: PurePosixPath) -> Iterator[tuple[PurePosixPath, bytes]]:
        import bz2
        import gzip
        import lzma
        import tarfile

        packed: Any = io.BytesIO(self.files[str(path)])
        openers: dict[str, Any] = {".gz": gzip.open, ".tgz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
        try:
            # Decompressed first and within the limits, since tarfile would read a header of any size.
            if opener := openers.get(path.suffix.lower()):
                packed = io.BytesIO(self._take(opener(packed), path))
            with tarfile.open(fileobj=packed, mode="r:") as archive:
                for member in archive:
                    inner = _inside(member.name)
                    if member.isfile() and inner.parts and not any(map(is_litter, inner.parts)):
                        yield inner, self._take(archive.extractfile(member) or io.BytesIO(), path.parent / inner)
                    else:
                        self._admit(path)
        except (tarfile.TarError, lzma.LZMAError, OSError, MemoryError, *BROKEN_ZIP) as error:
            raise Ambiguous(f"{path} cannot be read as a tar archive ({error}).") from error

    def _admit(self, path: PurePosixPath) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            raise Ambiguous(f"The submission has more than {MAX_ENTRIES:,} entries.")
        if len(path.parts) > MAX_FOLDER_DEPTH:
            raise Ambiguous(f"Folders are nested more than {MAX_FOLDER_DEPTH} deep.")
        if any(len(os.fsencode(part)) > MAX_NAME_BYTES for part in path.parts):
            raise Refused(f"A file's name is longer than {MAX_NAME_BYTES} bytes.")

    def _take(self, stream: IO[bytes], path: PurePosixPath) -> bytes:
        """Counts what arrives, since an archive can lie about its sizes."""
        self._admit(path)
        chunks = []
        while chunk := stream.read(1 << 16):
            self._bytes_left -= len(chunk)
            if self._bytes_left < 0:
                raise Ambiguous(
                    f"The submission is larger than {self._megabytes} MB, counting what archives unpack to. "
                    "An assignment can raise limits.submission_mb."
                )
            chunks.append(chunk)
        return b"".join(chunks)

    def _keep(self, path: PurePosixPath, content: bytes) -> None:
        if self.files.setdefault(_name_of(path), content) != content:
            raise Ambiguous(f"The submission holds two different files named {path}. Keep one.")
        if len(self.files) > MAX_FILES:
            raise Ambiguous(f"The submission has more than {MAX_FILES} files.")


def _name_of(path: PurePosixPath) -> str:
    return str(path).encode(errors="backslashreplace").decode()

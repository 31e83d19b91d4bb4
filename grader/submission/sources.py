"""The Python source that a handed-in file holds, however the file was saved."""

import importlib.util
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

_SUFFIXES = ".py", ".pyw", ".py.txt"


@dataclass(frozen=True)
class Source:
    """A file's name, and the Python that is derived from it. Choosing, loading and tracebacks all use `code`."""

    file: str  # as it was handed in
    code: bytes  # in an encoding that Python reads

    @property
    def folder(self) -> PurePosixPath:
        return PurePosixPath(self.file).parent

    @property
    def stem(self) -> str:
        """The name by which a file beside it would import it."""
        return PurePosixPath(self.file.removesuffix(".txt").removesuffix(".TXT")).stem


def holds_source(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def source_of(name: str, content: bytes, entries: Sequence[str]) -> Source:
    """`entries` are the names that the assignment grades."""
    return Source(name, readable_by_python(content))


def sources_of(files: Mapping[str, bytes], entries: Sequence[str]) -> list[Source]:
    return [source_of(name, content, entries) for name, content in files.items() if holds_source(name)]


def readable_by_python(content: bytes) -> bytes:
    """The content itself if Python can decode it, and otherwise the same text in UTF-8."""
    with suppress(SyntaxError, UnicodeError, LookupError):
        if "\0" not in importlib.util.decode_source(content):
            return content
    import chardet  # slow to load, and few files need it

    return content.decode(chardet.detect(content)["encoding"] or "latin-1", errors="replace").encode()

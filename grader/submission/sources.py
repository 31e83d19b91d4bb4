"""The Python source that a handed-in file holds, however the file was saved."""

import functools
import importlib.util
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.submission.files import Ambiguous
from grader.submission.notebooks.cells import Cell, Place, code_cells, is_notebook, listing, place_in, read_cells
from grader.submission.notebooks.excerpt import Excerpt, Whole
from grader.submission.notebooks.exported import looks_exported
from grader.submission.outline import MAX_PARSED_BYTES

_SUFFIXES = ".py", ".pyw", ".py.txt"
_OTHER_FORMATS = {  # by their first bytes, with which no Python begins
    b"PK\x03\x04": "a zip archive or a Word document",
    b"\x1f\x8b": "a gzip archive",
    b"Rar!\x1a": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich-text document",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
}


@dataclass(frozen=True)
class Source:
    """A file's name, and the Python that is derived from it."""

    file: str  # as it was handed in
    code: bytes  # what would run, in an encoding that Python reads
    whole: bytes = b""  # all of its Python. Line numbers count in this. For a notebook, it is the listing
    cells: tuple[Cell, ...] = ()  # of a notebook
    excerpt: Excerpt | None = field(default=None, compare=False)  # set if only a part of the whole is to run
    damage: str | None = None  # why the file cannot be read

    @property
    def folder(self) -> PurePosixPath:
        return PurePosixPath(self.file).parent

    @property
    def stem(self) -> str:
        """The name by which a file beside it would import it."""
        path = PurePosixPath(self.file)
        return PurePosixPath(path.stem).stem if path.suffix.lower() in (".txt", ".json") else path.stem

    def line_in_whole(self, line: int) -> int:
        """For a line of `code`."""
        return self.excerpt.line_in_whole(line) if self.excerpt else line

    def place(self, line: int) -> Place:
        """Where the student finds the line that a running frame of this file gives."""
        if self.cells:
            return place_in(self.file, self.cells, line)
        line = max(line, 1)
        text = b"".join(self.whole.splitlines()[line - 1 : line])
        return Place(self.file, None, line, text.decode("utf-8-sig", "replace"))


def holds_source(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES) or is_notebook(name)


def source_of(name: str, content: bytes, entries: Sequence[str] = (), *, as_notebook: bool = False) -> Source:
    """`entries` are the names that the assignment grades. `as_notebook` cuts even a plain file down to them."""
    try:
        return _source_of(name, content, tuple(entries), as_notebook)
    except Ambiguous as damage:
        return Source(name, b"", damage=str(damage))


def sources_of(files: Mapping[str, bytes], entries: Sequence[str] = (), *, as_notebook: bool = False) -> list[Source]:
    found = ((name, content) for name, content in files.items() if holds_source(name))
    return [source_of(name, content, entries, as_notebook=as_notebook) for name, content in found]


@functools.lru_cache(maxsize=4)  # each job of a submission asks again, and so does each for the template
def _source_of(name: str, content: bytes, entries: tuple[str, ...], as_notebook: bool) -> Source:
    if is_notebook(name) or _is_renamed_notebook(content):
        cells = read_cells(name, content)
        return _cut_down(Source(name, b"", listing(cells).encode(), cells), code_cells(cells), entries)
    for start, kind in _OTHER_FORMATS.items():
        if content[:100].lstrip().startswith(start):
            raise Ambiguous(f"{name} is {kind}, despite its name. Hand in the Python file itself, as plain text.")
    code = readable_by_python(content)
    source = Source(name, code, code)
    if len(code) > MAX_PARSED_BYTES or not any(entry.encode() in code for entry in entries):
        return source
    try:
        text = importlib.util.decode_source(code)
    except (SyntaxError, UnicodeError):  # it declares an encoding that it does not have
        return source
    cut = _cut_down(source, text, entries) if as_notebook or looks_exported(text) else source
    return cut if cut.excerpt and not cut.excerpt.lines.keys().isdisjoint(entries) else source


def _is_renamed_notebook(content: bytes) -> bool:
    return content[:100].lstrip().startswith(b"{") and b'"nbformat"' in content


def _cut_down(source: Source, whole: Whole, entries: tuple[str, ...]) -> Source:
    if not entries:
        return source
    from grader.submission.notebooks.cutting import excerpt_of  # a plain file's check does without the slicer

    excerpt = excerpt_of(source.file, whole, [*entries, "parser"])
    return Source(source.file, excerpt.code.encode(), source.whole, source.cells, excerpt)


def readable_by_python(content: bytes) -> bytes:
    """The content itself if Python can decode it, and otherwise the same text in UTF-8."""
    with suppress(SyntaxError, UnicodeError, LookupError):
        if "\0" not in importlib.util.decode_source(content):
            return content
    import chardet  # slow to load, and few files need it

    return content.decode(chardet.detect(content)["encoding"] or "latin-1", errors="replace").encode()

"""A submission's code as a page shows it: numbered lines, coloured by Pygments."""

import functools
import importlib.util
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import pygments
from markupsafe import Markup, escape
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from grader.reports.causes import Spot
from grader.submission.sources import Source, holds_source, source_of
from grader.text import printable

MAX_SHOWN_CHARACTERS = 400_000  # of one submission
MAX_SHOWN_LINES = 20_000
_MAX_COLOURED_CHARACTERS = 100_000  # of one file; colouring more would take longer than grading it
_MAX_LINE_LENGTH = 1000
_LINES_AROUND = 3

_BEFORE_UNINDENTED = re.compile(r"(?<=\n)\n(?=\S)")
_TRIPLE_QUOTES = re.compile("\"{3}|'{3}")
_LEXER = PythonLexer(stripnl=False)
_FORMATTER: "HtmlFormatter[str]" = HtmlFormatter(nowrap=True)


class Block(NamedTuple):
    """A file's text, or one cell of a notebook."""

    cell: int | None
    is_code: bool
    lines: list[Markup]
    first_number: int = 1
    lines_before: int = 0  # in `Source.whole`, before its line 1

    def numbered(self) -> Iterable[tuple[int, Markup]]:
        return enumerate(self.lines, self.first_number)

    def numbers_among(self, lines_in_whole: Iterable[int]) -> set[int]:
        return {line - self.lines_before for line in lines_in_whole} if self.is_code else set()


class Listing(NamedTuple):
    file: str
    blocks: list[Block]
    note: str = ""  # why there are no blocks


def listings_of(files: Mapping[str, bytes], first: str | None) -> list[Listing]:
    """One for each file of code, beginning with `first`."""
    listings = []
    characters_left, lines_left = MAX_SHOWN_CHARACTERS, MAX_SHOWN_LINES
    for name in sorted(filter(holds_source, files), key=lambda name: (name != first, name)):
        source = source_of(name, files[name])
        characters, lines = _size(source)
        if source.damage:
            listings.append(Listing(name, [], source.damage))
        elif characters > characters_left or lines > lines_left:
            listings.append(Listing(name, [], "There is too much code to show this file too."))
        else:
            characters_left -= characters
            lines_left -= lines
            listings.append(Listing(name, _blocks(source)))
    return listings


def other_files(files: Mapping[str, bytes]) -> list[str]:
    return [name for name in files if not holds_source(name)]


def around(spot: Spot, files: Mapping[str, bytes]) -> Block | None:
    """The lines near `spot`. None if there is no such line to show."""
    own_file = {spot.file: files[spot.file]} if spot.file in files else {}
    for listing in listings_of(own_file, spot.file):
        for block in listing.blocks:
            if block.cell == spot.cell and spot.line <= len(block.lines):
                first = max(spot.line - _LINES_AROUND, 1)
                return block._replace(lines=block.lines[first - 1 : spot.line + _LINES_AROUND], first_number=first)
    return None


def text_of(source: Source) -> str:
    """All its Python, with lines that are numbered as Python numbers them."""
    try:
        return importlib.util.decode_source(source.whole)
    except (SyntaxError, UnicodeError, LookupError):  # it declares an encoding that it does not have
        return b"\n".join(source.whole.splitlines()).decode("utf-8-sig", "replace")


def _size(source: Source) -> tuple[int, int]:
    texts = [cell.text for cell in source.cells] or [text_of(source)]
    return sum(map(len, texts)), sum(text.count("\n") + 1 for text in texts)


def _blocks(source: Source) -> list[Block]:
    colours = len(source.whole) <= _MAX_COLOURED_CHARACTERS
    if not source.cells:
        parts = _parts(text_of(source).removesuffix("\n"))
        return [Block(None, True, [line for part in parts for line in _lines(part, colours)])]
    blocks = []
    for cell in source.cells:
        is_code = cell.kind == "code"
        blocks.append(Block(cell.number, is_code, _lines(cell.text, colours and is_code), 1, cell.first_line - 1))
    return blocks


def _parts(text: str) -> Iterator[str]:
    """Cuts at empty lines before unindented ones, but not in a string of several lines."""
    part: list[str] = []
    open_quotes = None
    for paragraph in _BEFORE_UNINDENTED.split(text):
        part.append(paragraph)
        for quotes in _TRIPLE_QUOTES.findall(paragraph):
            open_quotes = None if quotes == open_quotes else open_quotes or quotes
        if not open_quotes:
            yield "\n".join(part)
            part.clear()
    if part:
        yield "\n".join(part)


@functools.lru_cache(maxsize=1024)  # for a submission's several pages, and the parts that a whole class was given
def _lines(text: str, colours: bool) -> list[Markup]:
    lines = [printable(line.expandtabs(4), _MAX_LINE_LENGTH) for line in text.split("\n")]
    if not colours:
        return [escape(line) for line in lines]
    coloured = pygments.highlight("\n".join(lines) + "\n", _LEXER, _FORMATTER)
    return [Markup(line) for line in coloured.split("\n")[: len(lines)]]

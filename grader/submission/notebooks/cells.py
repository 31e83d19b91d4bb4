"""Reads a notebook's cells, and finds a line among them.

Grading sees a notebook as its *listing*: the text of its code cells, one after another. A running frame's line number
counts in the listing.
"""

import json
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from grader.submission.files import Ambiguous

MAX_CELLS = 10_000
MAX_CODE_CHARACTERS = 1_000_000

_SUFFIXES = ".ipynb", ".ipynb.txt", ".ipynb.json"


@dataclass(frozen=True)
class Cell:
    number: int  # from 1, counting cells of every kind, as JupyterLab does
    kind: str  # "code", "markdown" or "raw"
    text: str
    first_line: int  # in the listing; for a cell that is not code, that of the next code cell


@dataclass(frozen=True)
class Place:
    """A line, as the student finds it in their editor."""

    file: str
    cell: int | None  # None outside a notebook
    line: int  # within the cell, if there is one
    text: str

    def __str__(self) -> str:
        return f"{self.file}, cell {self.cell}, line {self.line}" if self.cell else f"{self.file}, line {self.line}"


def is_notebook(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def read_cells(name: str, content: bytes) -> tuple[Cell, ...]:
    """Raises `Ambiguous`, with the cause, for a notebook that is damaged or too large."""
    cells = []
    first_line = 1
    for number, (kind, text) in enumerate(_kinds_and_texts(name, content), start=1):
        text = text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()
        cells.append(Cell(number, kind, text, first_line))
        if kind == "code":
            first_line += text.count("\n") + 1
    if len(listing(cells)) > MAX_CODE_CHARACTERS:
        raise Ambiguous(f"{name} has more than {MAX_CODE_CHARACTERS:,} characters of code. Move data to a file.")
    return tuple(cells)


def code_cells(cells: Sequence[Cell]) -> tuple[tuple[str, int], ...]:
    """The text and first line of each."""
    return tuple((cell.text, cell.first_line) for cell in cells if cell.kind == "code")


def listing(cells: Sequence[Cell]) -> str:
    return "".join(f"{cell.text}\n" for cell in cells if cell.kind == "code")


def place_in(name: str, cells: Sequence[Cell], listing_line: int) -> Place:
    code = [cell for cell in cells if cell.kind == "code"]
    if not code:
        return Place(name, None, 1, "")
    cell = code[max(bisect_right(code, listing_line, key=lambda cell: cell.first_line) - 1, 0)]
    lines = cell.text.split("\n")
    index = min(max(listing_line - cell.first_line, 0), len(lines) - 1)
    return Place(name, cell.number, index + 1, lines[index])


def _kinds_and_texts(name: str, content: bytes) -> list[tuple[str, str]]:
    notebook = _decoded(name, content)
    if not isinstance(notebook, dict) or not ("cells" in notebook or "worksheets" in notebook):
        raise _damaged(name, "it has no list of cells")
    try:
        cells = notebook["cells"] if "cells" in notebook else _upgraded(notebook)
        found = [(str(cell["cell_type"]), "".join(cell.get("source") or "")) for cell in cells]
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise _damaged(name, "its cells are not in Jupyter's format") from error
    if len(found) > MAX_CELLS:
        raise Ambiguous(f"{name} has more than {MAX_CELLS:,} cells.")
    return found


def _decoded(name: str, content: bytes) -> Any:
    """Not by nbformat, which is slow to load, and would also validate outputs that do not matter here."""
    if not content.strip(b" \t\r\n\0"):
        raise _damaged(name, "it is empty")
    try:
        return json.loads(content, strict=False)
    except json.JSONDecodeError as error:
        raise _damaged(name, _what_is_wrong(error)) from error
    except UnicodeError as error:
        raise _damaged(name, "it is not UTF-8 text") from error
    except (RecursionError, ValueError) as error:
        raise _damaged(name, "it holds data that is nested too deeply, or a number that is too long") from error


def _what_is_wrong(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :].strip()
    if rest.startswith("<<<<<<<"):
        return f"line {error.lineno} has the mark of a Git merge conflict"
    if error.doc.lstrip().startswith("<"):
        return "it is a web page"
    if not error.doc.lstrip().startswith("{"):
        return "it is plain text, and a notebook is JSON"
    if not error.doc.rstrip().endswith("}") or not rest:
        return f"it is cut off at line {error.lineno}"
    return f"its JSON is broken at line {error.lineno} ({error.msg})"


def _upgraded(notebook: dict[str, Any]) -> Any:
    """The cells of a notebook in format 2 or 3."""
    import nbformat

    version = nbformat.versions[notebook.get("nbformat", 3)]
    sheets = version.to_notebook_json({"metadata": {}, **_without_outputs(notebook)}).worksheets
    return [nbformat.v4.convert.upgrade_cell(cell) for sheet in sheets for cell in sheet.cells]


def _without_outputs(notebook: dict[str, Any]) -> dict[str, Any]:
    sheets = [[{**cell, "metadata": {}, "outputs": []} for cell in sheet["cells"]] for sheet in notebook["worksheets"]]
    return {"worksheets": [{"cells": cells} for cells in sheets]}


def _damaged(name: str, cause: str) -> Ambiguous:
    return Ambiguous(f"The notebook {name} is damaged: {cause}. Save or download it again, and hand that in.")

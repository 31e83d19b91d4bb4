"""Turns a CSV file or a workbook into rows of text."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import python_calamine

from grader.errors import CannotGrade

MAX_MEGABYTES = 20  # for a workbook, ten times this when unpacked
MAX_CELLS = 5_000_000
WORKBOOKS = ".xlsx", ".xlsm", ".xls", ".ods"


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]] = field(default_factory=list)
    separator: str = ""  # none in a workbook
    misquoted: list[int] = field(default_factory=list)  # the rows in which a stray quote swallows other cells


def readings(path: Path) -> Iterator[Grid]:
    """Each way to read the file: a workbook's sheets, or text split at each of the usual separators."""
    try:
        if path.stat().st_size > MAX_MEGABYTES << 20:
            raise CannotGrade(f"{path} is larger than {MAX_MEGABYTES} MB.")
        yield from _sheets(path) if path.suffix.lower() in WORKBOOKS else _splittings(path)
    except OSError as error:
        raise CannotGrade(f"Cannot read {path}: {error.strerror or error}.") from error
    except (python_calamine.CalamineError, zipfile.BadZipFile, UnicodeError) as error:
        raise CannotGrade(f"{path} cannot be read as a spreadsheet ({error}).") from error


def _splittings(path: Path) -> Iterator[Grid]:
    import chardet  # slow to load, and most runs read no sheet

    content = path.read_bytes()
    text = content.decode(chardet.detect(content, max_bytes=len(content) + 1)["encoding"] or "latin-1")
    if "\0" in text:
        raise CannotGrade(f"{path} is not text. Save it as CSV in UTF-8, or give a workbook a name that ends in .xlsx.")
    lines = io.StringIO(text + "\n", newline="").readlines()
    for separator in ",;\t|":
        grid, start = Grid(separator=separator), 0
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            for row in reader:
                if _is_misquoted(row, "".join(lines[start : reader.line_num]), separator):
                    grid.misquoted.append(len(grid.rows))
                grid.rows.append([_text(cell) for cell in row])
                start = reader.line_num
        except csv.Error:  # a quote that is never closed has outgrown the limit on a cell
            grid.misquoted.append(len(grid.rows))
        yield grid


def _is_misquoted(row: list[str], written: str, separator: str) -> bool:
    """Quotes that break the rules are harmless, as in `"Bob" Smith`, unless a cell took in a separator or a line."""
    if '"' not in written or not any(
        "\n" in cell or "\r" in cell or (separator in cell and '"' in cell) for cell in row
    ):
        return False
    without_padding = re.sub(rf'" +(?=[{separator}\r\n])', '"', written)
    try:
        list(
            csv.reader(
                io.StringIO(without_padding, newline=""), delimiter=separator, skipinitialspace=True, strict=True
            )
        )
    except csv.Error:
        return True
    return False


def _sheets(path: Path) -> Iterator[Grid]:
    if path.suffix.lower() != ".xls":
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > 10 * MAX_MEGABYTES << 20:
                raise CannotGrade(f"{path} unpacks to more than {10 * MAX_MEGABYTES} MB.")
    with python_calamine.CalamineWorkbook.from_path(path) as workbook:
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.total_height * sheet.total_width > MAX_CELLS:
                raise CannotGrade(f"{path}: the sheet '{name}' spans more than {MAX_CELLS:,} cells.")
            yield Grid([[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)])


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    text = unicodedata.normalize("NFC", str(cell)).replace("\u00a0", " ").strip().strip("\ufeff\u200b")
    if re.fullmatch(r"\d+\.0", text):  # an id that has been through pandas
        return text[:-2]
    # These are two ways to keep a cell from being taken for a formula or a number.
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1]
    return text[1:] if text[:1] == "'" and (text[1:2] in tuple("=+-@") or text[1:].isdecimal()) else text

"""Turns a CSV file or a workbook into rows of text."""

import csv
import io
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer
import python_calamine

from grader.errors import CannotGrade

MAX_MEGABYTES = 20  # for a workbook, ten times this when unpacked
MAX_CELLS = 5_000_000
_WORKBOOKS = ".xlsx", ".xlsm", ".xls", ".ods"
# What spreadsheets save in. Offered every encoding there is, a guess from a few accents goes far astray.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp1250", "cp1251"]

Grid = list[list[str]]


def readings(path: Path) -> Iterator[Grid]:
    """Each way to read the file: a workbook's sheets, or text split at each of the usual separators."""
    try:
        if path.stat().st_size > MAX_MEGABYTES << 20:
            raise CannotGrade(f"{path} is larger than {MAX_MEGABYTES} MB.")
        yield from _sheets(path) if path.suffix.lower() in _WORKBOOKS else _splittings(path)
    except OSError as error:
        raise CannotGrade(f"Cannot read {path}: {error.strerror or error}.") from error
    except (python_calamine.CalamineError, zipfile.BadZipFile, csv.Error) as error:
        raise CannotGrade(f"{path} cannot be read as a spreadsheet ({error}).") from error


def _splittings(path: Path) -> Iterator[Grid]:
    decoded = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=1).best()
    if decoded is None or "\0" in str(decoded):
        raise CannotGrade(f"{path} is not text. Save it as CSV in UTF-8, or give a workbook a name that ends in .xlsx.")
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(str(decoded), newline=""), delimiter=separator, skipinitialspace=True)
        yield [[_text(cell) for cell in row] for row in rows]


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
            yield [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    text = unicodedata.normalize("NFC", str(cell)).replace("\u00a0", " ").strip().strip("\ufeff\u200b")
    # These are two ways to keep a cell from being taken for a formula or a number.
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1]
    return text[1:] if text[:1] == "'" and (text[1:2] in tuple("=+-@") or text[1:].isdecimal()) else text

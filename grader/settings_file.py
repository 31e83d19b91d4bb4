"""Reads a TOML file that a person typed. Letter case in keys does not matter, and a mistake gets its key and a hint."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from grader.errors import CannotGrade
from grader.text import suggestion

T = TypeVar("T")
Table = dict[str, Any]

_TYPE_NAMES = {"int": "a whole number", "float": "a number", "str": "text in quotes", "bool": "true or false"}
_TYPE_NAMES |= {"object": "a [table]", "array": "a [list]", "datetime": "a date and time", "date": "a date"}


def plain_key(key: str) -> str:
    return unicodedata.normalize("NFKC", key).strip().lower().replace("-", "_").replace(" ", "_")


def read_toml(path: Path) -> Table:
    text = ""
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except OSError as error:
        raise CannotGrade(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise CannotGrade(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise CannotGrade(f"{path} is nested too deeply.") from error
    except ValueError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = f"\n    {text.split(chr(10))[int(number[1]) - 1].strip()}" if number else ""
        hint = 'In TOML, text goes in straight "quotes", true and false are lower case, and decimals take a point.'
        raise CannotGrade(f"{path}: {error}{line}\n{hint}") from error


def tidied(
    table: Table,
    schema: type,
    path: Path,
    extra: tuple[str, ...] = (),
    where: str = "",
    homes: Mapping[str, list[str]] | None = None,
) -> Table:
    """`table` with its keys spelt as in `schema`, and each value checked. Any key may be missing.

    `homes` gives the headings under which keys belong, beyond what `schema` shows.
    """
    info = inspect.type_info(schema)
    assert isinstance(info, inspect.StructType)
    types = {field.name: field.type for field in msgspec.structs.fields(schema)}
    kinds = {field.name: field.type for field in info.fields}
    homes = (homes or {}) if where else _homes_in(info, homes or {})
    result: Table = {}
    for written, value in _expect_table(table, path, where).items():
        key = plain_key(written)
        if key not in types and key not in extra:
            places = [f"under [{home}]" if home else "above the first [heading]" for home in homes.get(key, [])]
            hint = f"It belongs {' or '.join(places)}." if places else suggestion(key, [*types, *extra])
            hint += " Here, give a 'weight'." if key == "points" and "weight" in types else ""
            raise CannotGrade(f"{path}: unknown key '{where}{written}'. {hint}")
        if key in result:
            raise CannotGrade(f"{path}: '{where}{written}' is given twice.")
        match kinds.get(key):
            case None:
                result[key] = value
            case inspect.StructType(cls=inner):
                result[key] = tidied(value, inner, path, where=f"{where}{key}.", homes=homes)
            case inspect.DictType(value_type=inspect.StructType(cls=inner)):
                members = _expect_table(value, path, f"{where}{key}.").items()
                result[key] = {
                    name: tidied(each, inner, path, where=f"{where}{key}.{name}.", homes=homes)
                    for name, each in members
                }
            case inspect.LiteralType(values=choices):
                result[key] = str(value).strip().lower()
                if result[key] not in choices:
                    hint = suggestion(result[key], map(str, choices))
                    raise CannotGrade(f"{path}: '{where}{key}' cannot be {value!r}. {hint}")
            case _:
                converted(value, types[key], path, f"'{where}{key}'")
                result[key] = value
    return result


def _homes_in(info: inspect.StructType, others: Mapping[str, list[str]]) -> dict[str, list[str]]:
    homes = {key: list(places) for key, places in others.items()}
    for field in info.fields:
        homes.setdefault(field.name, []).append("")
        inner, heading = field.type, field.name
        if isinstance(inner, inspect.DictType):
            inner, heading = inner.value_type, f"{heading}.NAME"
        for member in inner.fields if isinstance(inner, inspect.StructType) else ():
            homes.setdefault(member.name, []).append(heading)
    return homes


def converted(value: Any, schema: type[T], path: Path, what: str = "") -> T:
    try:
        return msgspec.convert(value, schema)
    except msgspec.ValidationError as error:
        text = re.sub(r"Object missing required field `(\w+)`", r"the key '\1' is missing", str(error))
        text = re.sub(r"Expected `str` matching regex .*?(?= - at|$)", "This is not a valid name", text)
        text = re.sub(r"`(\w+)(?: \| [\w |]+)?`", lambda found: _TYPE_NAMES.get(found[1], found[1]), text)
        raise CannotGrade(f"{path}: {what}{': ' if what else ''}{text.replace('`$.', '`')}.") from error


def overlay(base: Table, changes: Table) -> Table:
    """`base` with `changes` laid over it, table by table. A key may differ in letter case from the one it replaces."""
    merged, spellings = dict(base), {plain_key(key): key for key in base}
    for written, value in changes.items():
        key = spellings.get(plain_key(written), written)
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = overlay(base[key], value) if nested else value
    return merged


def _expect_table(value: Any, path: Path, where: str) -> Table:
    if not isinstance(value, dict):
        name = where.removesuffix(".")
        raise CannotGrade(f"{path}: '{name}' must be a table. Start it with a line [{name}].")
    return value

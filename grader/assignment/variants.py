"""Fits a template or a task to the assignment's settings, so that editions need no copies of them."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.assignment.catalogue import file_in
from grader.assignment.loading import Assignment
from grader.errors import CannotGrade
from grader.settings_file import converted, read_toml
from grader.text import suggestion

VARIANTS_FILE = "variants.toml"


class _Variant(Struct, forbid_unknown_fields=True):
    when: dict[str, Any]  # values from [course] and [options]
    file: str
    replace: list[tuple[str, str]]


class _Variants(Struct, forbid_unknown_fields=True):
    variant: list[_Variant] = []


def settings_of_variants(assignment: Assignment) -> set[str]:
    """The keys on which a template or a task depends."""
    listings = filter(None, (file_in(folder, VARIANTS_FILE) for folder in assignment.folders))
    return {key for listing in listings for variant in _variants_in(listing) for key in variant.when}


def _variants_in(listing: Path) -> list[_Variant]:
    variants: list[_Variant] = converted(read_toml(listing), _Variants, listing).variant
    return variants


def variant_of(assignment: Assignment, name: str) -> bytes:
    """The file `name`, with the replacements that the variants.toml beside it gives for these settings."""
    path = assignment.file(name)
    content = path.read_bytes()
    if not (listing := file_in(path.parent, VARIANTS_FILE)):
        return content
    settings = assignment.offered.settings | assignment.spec.options
    for variant in _variants_in(listing):
        assignment.file(variant.file.lower())  # refuses a misspelt name
        for key in variant.when.keys() - settings.keys():
            raise CannotGrade(f"{listing}: there is no setting '{key}'. {suggestion(key, settings)}")
        if variant.file.lower() == name and variant.when.items() <= settings.items():
            content = content.replace(b"\r\n", b"\n")
            for old, new in variant.replace:
                if not old or old.encode() not in content:
                    raise CannotGrade(f"{listing}: {name} does not hold the text to replace, {old!r}.")
                content = content.replace(old.encode(), new.encode())
    return content

"""Fills in the text files that travel with an assignment, and writes sets of files."""

import json
import shlex
from collections.abc import Mapping
from pathlib import Path

import jinja2

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.authoring.packing"),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)
_templates.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)  # valid in TOML too
_templates.filters["shell_word"] = shlex.quote


def filled(template: str, **values: object) -> bytes:
    return _templates.get_template(f"{template}.jinja").render(values).encode()


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)

"""The [options] table, which the checks read. A misspelt option would change nothing, and nobody would notice."""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NoReturn

from msgspec import Meta

from grader.assignment.catalogue import files_in
from grader.errors import CannotGrade
from grader.settings_file import Table, converted, plain_key
from grader.text import suggestion

# Those that `reach_threshold` reads. Any other option is read by an assignment's own checks.
THRESHOLD_OPTIONS: dict[str, Any] = {
    "threshold": Annotated[float, Meta(ge=-1e12, le=1e12)],
    "evaluation_episodes": Annotated[int, Meta(ge=1)],
    "pretrained": bool,
}


class Options(dict[str, Any]):
    def __missing__(self, key: str) -> NoReturn:
        hint = suggestion(key, self, listing=False)
        raise CannotGrade(f"A check reads 'options.{key}', which assignment.toml does not set. {hint}".strip())


def tidied_options(options: Table, inherited: Table, folders: Sequence[Path], path: Path) -> Table:
    """`options` as the checks in `folders` spell them."""
    code = "".join(
        file.read_text(encoding="utf-8", errors="replace") for folder in folders for file in files_in(folder, "*.py")
    )
    known = {*inherited, *re.findall(r"""options(?:\[|\.get\()\s*["'](.+?)["']""", code)}
    if "reach_threshold" in code:
        known |= set(THRESHOLD_OPTIONS)
    spellings = {plain_key(name): name for name in known}
    result = {}
    for written, value in options.items():
        key = written if written in known else spellings.get(plain_key(written), written)
        # An assignment's own option may be read in a way that its text does not show, so only a near miss is refused.
        doubtful = len(folders) > 1 or difflib.get_close_matches(plain_key(key), spellings, cutoff=0.8)
        if key not in known and doubtful and not re.search(f"""["']{re.escape(key)}["']""", code):
            raise CannotGrade(f"{path}: no check reads 'options.{key}'. {suggestion(key, known)}".strip())
        if key in result:
            raise CannotGrade(f"{path}: 'options.{written}' is given twice.")
        if key in THRESHOLD_OPTIONS and "reach_threshold" in code:
            converted(value, THRESHOLD_OPTIONS[key], path, f"'options.{key}'")
        elif key in inherited:
            kind = type(inherited[key])
            converted(value, float if kind is int else kind, path, f"'options.{key}'")
        result[key] = value
    return result

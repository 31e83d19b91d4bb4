"""Names that differ only by what a browser, a platform or another system does to them."""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PureWindowsPath

from grader.text import folded

_COPY_MARK = re.compile(r"(\s?\(\d+\)|-\d+| - copy| copy)(?=\.|$)")


@dataclass(frozen=True)
class Lookalike:
    file: str
    is_namesake: bool  # the same name but for its folder, letter case or a copy's mark, so the code may run at home


def plain_name(name: str) -> str:
    """`Monte-Carlo (1).py` gives `monte_carlo.py`."""
    return _COPY_MARK.sub("", folded(name)).replace("-", "_").replace(" ", "_")


def lookalike_of(wanted: str, files: Collection[str]) -> Lookalike | None:
    """The handed-in file that a path which was not found most likely means."""
    name = plain_name(PureWindowsPath(wanted).name)  # which splits at either kind of slash
    handed_in = {plain_name(file.rpartition("/")[2]): file for file in sorted(files, reverse=True)}
    if name in handed_in:
        return Lookalike(handed_in[name], is_namesake=True)
    near = difflib.get_close_matches(name, handed_in, n=1, cutoff=0.75)
    return Lookalike(handed_in[near[0]], is_namesake=False) if near else None

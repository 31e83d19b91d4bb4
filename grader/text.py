"""Wording that several stages share."""

import difflib
from collections.abc import Iterable


def printable(text: str, limit: int = 4000) -> str:
    """Cuts `text` to `limit` characters and spells out control characters, which a terminal would obey."""
    if len(text) > limit:
        text = text[:limit] + "..."
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def one_line(text: str, limit: int = 200) -> str:
    return printable(text, limit).replace("\n", r"\n")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest of `choices`, or lists them all."""
    known = sorted(choices)
    nearest = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(known)}."

"""Wording that several stages share."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence


def printable(text: str, limit: int = 4000) -> str:
    """Cuts `text` to `limit` characters and spells out control characters, which a terminal would obey."""
    if len(text) > limit:
        text = text[:limit] + "..."
    text = text.replace("##[", r"##\[")  # GitHub's runner obeys this anywhere in a line
    if text.replace("\n", "").isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def one_line(text: str, limit: int = 200) -> str:
    return printable(text, limit).replace("\n", r"\n")


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def folded(text: str) -> str:
    """Without letter case and accents."""
    return "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char))


def suggestion(word: str, choices: Iterable[str], listing: bool = True) -> str:
    """A sentence that offers the nearest of `choices`, or else lists them all."""
    known = {choice.lower(): choice for choice in sorted(choices)}
    if nearest := difflib.get_close_matches(word.lower(), known, n=1):
        return f"Did you mean '{known[nearest[0]]}'?"
    return f"Choose from: {', '.join(known.values())}." if listing and known else ""

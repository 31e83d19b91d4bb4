"""Tells a mistake from syntax that the student's Python has and ours lacks."""

import re
import sys

from grader.submission.outline import MAX_PARSED_BYTES, parsed

# Each turns what Python 3.12 brought into something older. Only the parser's verdict on the result counts.
_TYPE_ALIAS = re.compile(rb"^([ \t]*)type +(\w+)(?:\[[^=\n]{0,200}\])? *=")
_TYPE_PARAMETERS = re.compile(rb"^([ \t]*(?:def|class) +\w+)\[[^\]\n]{0,200}\]")
_F_STRING = re.compile(rb"""\b(?:r?f|fr)["']""", re.IGNORECASE)
_FIELD = re.compile(rb"\{[^{}]*\}")


def needs_newer_python(code: bytes) -> bool:
    """Whether code that does not parse here would parse in Python 3.12."""
    if sys.version_info >= (3, 12) or len(code) > MAX_PARSED_BYTES or parsed(code):
        return False
    return parsed(b"\n".join(map(_in_older_syntax, code.splitlines()))) is not None


def _in_older_syntax(line: bytes) -> bytes:
    line = _TYPE_PARAMETERS.sub(rb"\1", _TYPE_ALIAS.sub(rb"\1\2 =", line))
    if _F_STRING.search(line):
        for _ in range(3):  # fields may be nested
            line = _FIELD.sub(_without_quotes, line)
    return line


def _without_quotes(field: re.Match[bytes]) -> bytes:
    """Only quotes and backslashes are new in a field."""
    return b"()" if any(mark in field[0] for mark in (b'"', b"'", b"\\")) else field[0]

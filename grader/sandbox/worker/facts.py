"""Reads from an exception the data by which the judge tells its cause."""

import argparse
import dis
import os
import re
from types import TracebackType

from grader.sandbox import wire


def facts_of(error: BaseException, folder: str) -> wire.Facts:
    """`folder` is the submission's, and file names are given relative to it."""
    facts = wire.Facts([_text(kind.__name__) for kind in type(error).__mro__[:20]], _errno(error))
    stack = _stack(error)
    if isinstance(error, ImportError):
        facts.module = _text(error.name)
    elif isinstance(error, NameError):
        facts.name = _text(error.name)
    elif isinstance(error, AttributeError) and isinstance(error.obj, argparse.Namespace):
        facts.module = "argparse"
    elif isinstance(error, AttributeError) and len(stack) > 1 and stack[-1].tb_frame.f_code.co_name == "__getattr__":
        # numpy refuses a removed name there, and leaves the exception's own fields empty.
        facts.module = _text(stack[-1].tb_frame.f_globals.get("__name__"))
        facts.name = "".join(_last_instruction(stack[-2])[0][-1:])
    elif isinstance(error, FileNotFoundError):
        facts.name = _text(_missing_file(error).removeprefix(folder + os.sep))
    elif isinstance(error, ValueError | EOFError) and stack:
        facts.names_used, facts.unpacked_into = _last_instruction(stack[-1])
    return facts


def _stack(error: BaseException) -> list[TracebackType]:
    stack = []
    traceback = error.__traceback__
    while traceback:
        stack.append(traceback)
        traceback = traceback.tb_next
    return stack


def _errno(error: BaseException) -> int | None:
    """Libraries wrap the system's refusal in an error of their own, so its causes count too."""
    for _ in range(5):
        if isinstance(error, OSError) and type(error.errno) is int and abs(error.errno) < 1 << 31:
            return error.errno
        if (cause := error.__cause__ or error.__context__) is None:
            break
        error = cause
    return None


def _missing_file(error: FileNotFoundError) -> str:
    if isinstance(error.filename, str | bytes | os.PathLike):
        return os.fsdecode(error.filename)
    found = re.fullmatch(r"(.*) not found\.", str(error))  # numpy.loadtxt gives the name in its text alone
    return found[1] if found else ""


def _last_instruction(traceback: TracebackType) -> tuple[list[str], int | None]:
    """The names that the failing expression used, and into how many variables it was being unpacked."""
    names: list[str] = []
    for instruction in dis.get_instructions(traceback.tb_frame.f_code):
        if instruction.offset > traceback.tb_lasti:
            break
        if instruction.offset == traceback.tb_lasti and instruction.opname == "UNPACK_SEQUENCE":
            return names[-20:], instruction.arg
        if instruction.opname.startswith(("STORE", "POP_TOP")):
            names.clear()
        elif instruction.opcode in dis.hasname:
            names.append(_text(instruction.argval))
    return names[-20:], None


def _text(value: object) -> str:
    return value[:300].encode(errors="backslashreplace").decode() if isinstance(value, str) else ""

"""Reads from an exception the data by which the judge tells its cause."""

import dis
import os
import re
from types import ModuleType, TracebackType

from grader.sandbox import wire


def facts_of(error: BaseException, folder: str) -> wire.Facts:
    """`folder` is the submission's, and file names are given relative to it."""
    facts = wire.Facts([_text(kind.__name__) for kind in type(error).__mro__[:20]], _errno(error))
    if isinstance(error, ImportError):
        facts.module = _text(error.name)
    elif isinstance(error, NameError | AttributeError):
        facts.name = _text(error.name)
        if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
            facts.module = _text(error.obj.__name__)
    elif isinstance(error, FileNotFoundError):
        facts.name = _text(_missing_file(error).removeprefix(folder + os.sep))
    elif isinstance(error, ValueError | EOFError) and error.__traceback__:
        facts.names_used, facts.unpacked_into = _last_instruction(error.__traceback__)
    return facts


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
    while traceback.tb_next:
        traceback = traceback.tb_next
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

"""Tells the known causes of an exception in student code, from its type and its data."""

import errno
import socket
from collections.abc import Collection

import numpy as np

from grader.errors import Diagnosis
from grader.sandbox.wire import Facts
from grader.sandbox.worker.protocol import SCRATCH_ENTRIES
from grader.submission.lookalikes import Lookalike, lookalike_of

SCRATCH_FULL = Diagnosis(
    "scratch_full", f"The working folder is full. A test may write some tens of MB, in {SCRATCH_ENTRIES:,} files."
)
BROKEN_CELL = Diagnosis(
    "syntax_error", "A cell has a syntax error, so what it defines is missing. The other cells are still graded."
)
_BY_TYPE = {
    "SyntaxError": Diagnosis("syntax_error", "Python cannot read the file. Fix the syntax error first."),
    "SystemExit": Diagnosis(
        "exit", "The code exits before it is done. Keep script code under `if __name__ == '__main__':`."
    ),
    "NotImplementedError": Diagnosis("unfinished", "A part of the template is still to be written."),
    "InvalidAction": Diagnosis("invalid_action", "An invalid action: it must lie in `env.action_space`."),
    "OutputLimitExceeded": Diagnosis("too_much_output", "The code prints without end, or far too much."),
}
_INPUT = Diagnosis("input", "The code waits for input(), and nobody types during grading.")
_REFERENCE = Diagnosis("imports_reference", "The grader's reference cannot be imported.")
_REMOVED_IMPORT = Diagnosis(
    "removed_numpy_alias",
    "numpy no longer has this. Editors add such imports by themselves: delete it, or use the name from `np`.",
)
_REMOVED_ALIAS = Diagnosis(
    "removed_numpy_alias",
    "numpy has removed this alias. Write int, float, bool or np.inf for np.int, np.float, np.bool8 or np.Inf.",
)
_MISSING_MODULE = Diagnosis("missing_module", "The code imports a module that cannot be found.")
_SCRIPT_VARIABLE = Diagnosis(
    "script_variable",
    "The script block does not run during grading, so its variables do not exist. Pass them on from `main`.",
)
_UNKNOWN_FLAG = Diagnosis(
    "unknown_flag", "`args` has no such flag. Add your own flags to `parser`, at the top level of your file."
)
_OLD_GYM = Diagnosis(
    "old_gym_api",
    "`env.step` gives five values here. A file from 2020 or 2021 needs that edition: NAME@2020 or NAME@2021.",
)
_NEW_GYM = Diagnosis(
    "new_gym_api", "`env.step` gives four values in this edition. A file from 2022 or later needs the current one."
)
_DENIED = Diagnosis(
    "denied",
    "The grader denied this. Code may use its own folder and threads, "
    "but no other files, no network and no new process.",
)
_MISSING_FILE = Diagnosis("missing_file", "A file is missing. Hand it in too, and open it by a relative path.")

NO_NEW_PROCESS = (
    "The code starts a process, which grading does not allow. It may be right all the same, so a person has to judge "
    "it. With a loop or threads in its place, it can be graded."
)
_NO_FIGURES = (
    "The code asks psutil about its process or the machine, which grading does not allow. It may be right all the "
    "same, so a person has to judge it. Without that call, it can be graded."
)
# By the class of the exception.
_STOPPED_BY_A_GUARD = {
    "NoNewProcess": NO_NEW_PROCESS,
    "NoSystemFigures": _NO_FIGURES,
    "AccessDenied": _NO_FIGURES,
}
_DENIALS = errno.EPERM, errno.EACCES, socket.EAI_NONAME, socket.EAI_AGAIN
_REMOVED_FROM_NUMPY = {"bool8", *getattr(np, "__former_attrs__", ()), *getattr(np, "__expired_attributes__", ())}


def cause_of(facts: Facts) -> Diagnosis | None:
    kinds, package = facts.kinds, facts.module.partition(".")[0]
    if known := next((_BY_TYPE[kind] for kind in kinds if kind in _BY_TYPE), None):
        return known
    if "ImportError" in kinds and package == "numpy":
        return _REMOVED_IMPORT
    if "ModuleNotFoundError" in kinds:
        return _REFERENCE if package == "reference" else _MISSING_MODULE
    if "AttributeError" in kinds and facts.module == "numpy" and facts.name in _REMOVED_FROM_NUMPY:
        return _REMOVED_ALIAS
    if "AttributeError" in kinds and facts.module == "argparse":
        return _UNKNOWN_FLAG
    if "NameError" in kinds and facts.name in ("args", "env"):
        return _SCRIPT_VARIABLE
    if "EOFError" in kinds and "input" in facts.names_used:
        return _INPUT
    if "step" in facts.names_used and facts.unpacked_into in (4, 5):
        return _OLD_GYM if facts.unpacked_into == 4 else _NEW_GYM
    if facts.errno in (errno.EFBIG, errno.ENOSPC):
        return SCRATCH_FULL
    if "PermissionError" in kinds or facts.errno in _DENIALS:
        return _DENIED
    return _MISSING_FILE if "FileNotFoundError" in kinds else None


def what_is_missing(facts: Facts, files: Collection[str]) -> tuple[str, bool]:
    """A sentence about a missing module, file or permission, if there is one, and whether the work may be right."""
    cause = cause_of(facts)
    if "NeedsExperiment" in facts.kinds:
        return "The code depends on an experiment in the notebook, so a person has to judge it.", True
    if stopped := next((_STOPPED_BY_A_GUARD[kind] for kind in facts.kinds if kind in _STOPPED_BY_A_GUARD), None):
        return stopped, True
    if cause is _MISSING_FILE and (found := lookalike_of(facts.name, files)):
        return _handed_in(facts.name, found), found.is_namesake
    if cause is not _MISSING_MODULE or not facts.module:
        return "", False
    wanted = facts.module.replace(".", "/") + ".py"
    found = lookalike_of(wanted, files)
    if found and found.is_namesake:
        return _handed_in(f"The module `{facts.module}`", found), True
    remedy = (
        f"`{facts.module}` is not installed on this machine, and was not handed in. If it is a package, "
        "install it with pip and grade again. If it is part of the solution, its file must be handed in too."
    )
    return remedy + (f" A file like it was handed in: {found.file}." if found else ""), True


def _handed_in(wanted: str, found: Lookalike) -> str:
    return f"{wanted} was not found, but a file like it was handed in: {found.file}. Make the names and folders agree."

"""Puts a student process's end into words: the student's own lines, none of ours, and the cause where it is known."""

import re
import signal
from collections.abc import Mapping

from grader.assignment.spec import Limits
from grader.errors import Diagnosis, Failure
from grader.sandbox import wire
from grader.sandbox.watchdog import Limit
from grader.sandbox.worker.protocol import MAX_THREADS, SCRATCH_ENTRIES, SCRATCH_MEGABYTES

_SCRATCH_LIMIT = f"A test may keep {SCRATCH_MEGABYTES} MB in {SCRATCH_ENTRIES:,} files."

# A pattern for "ExceptionType: text", the cause's name, and what to do.
_CAUSES = [
    (r"(Syntax|Indentation|Tab)Error", "syntax_error", "Python cannot read the file. Fix the syntax error first."),
    (r"SystemExit", "exit", "The code exits before it is done. Keep script code under `if __name__ == '__main__':`."),
    (r"EOFError: EOF when reading", "input", "The code waits for input(), and nobody types during grading."),
    (r"NotImplementedError", "unfinished", "A part of the template is still to be written."),
    (r"InvalidAction", "invalid_action", "An invalid action: it must be a whole number, from 0 to the last action."),
    (r"OutputLimitExceeded", "too_much_output", "The code prints without end, or far too much."),
    (r"ModuleNotFoundError: import of reference", "imports_reference", "The grader's reference cannot be imported."),
    (
        r"ModuleNotFoundError: No module named 'numpy\.|ImportError: cannot import name '\w+' from 'numpy",
        "removed_numpy_alias",
        "numpy no longer has this. Editors add such imports by themselves: delete it, or use the name from `np`.",
    ),
    (
        r"ModuleNotFoundError",
        "missing_module",
        "A module is missing. If it is yours, hand it in. numpy, scipy, gymnasium, matplotlib and tqdm are here.",
    ),
    (
        r"AttributeError: (module 'numpy' has no attribute '(int|float|bool8?|object|str)'|`np\.\w+` was removed)",
        "removed_numpy_alias",
        "numpy has removed this alias. Write int, float, bool or np.inf for np.int, np.float, np.bool8 or np.Inf.",
    ),
    (
        r"NameError: name '(args|env)' is not defined",
        "script_variable",
        "The script block does not run during grading, so its variables do not exist. Pass them on from `main`.",
    ),
    (
        r"ValueError: too many values to unpack \(expected 4",
        "old_gym_api",
        "`env.step` gives five values here. A file from 2020 or 2021 needs that edition: NAME@2020 or NAME@2021.",
    ),
    (
        r"ValueError: not enough values to unpack \(expected 5, got 4",
        "new_gym_api",
        "`env.step` gives four values in this edition. A file from 2022 or later needs the current one.",
    ),
    (r"OSError: \[Errno (27|28)\]", "scratch_full", f"The working folder is full. {_SCRATCH_LIMIT}"),
    (
        r"PermissionError|gaierror|.*\[Errno (1|13|-2|-3)\]",
        "denied",
        "The grader denied this. Code may use its own folder, but no other files, no network and no new process.",
    ),
    (r"FileNotFoundError", "missing_file", "A file is missing. Hand it in too, and open it by a relative path."),
]
_OWN_WORDS = ("Unusable", "OutputLimitExceeded")  # raised by the worker, and already a full sentence


def raised(report: wire.Raised, files: Mapping[str, bytes], limits: Limits) -> Failure:
    frames = [frame for frame in dict.fromkeys(report.frames) if frame[0] in files]
    lines = []
    for file, number, function in frames:
        lines.append(f"{file}, line {number}" + ("" if function == "<module>" else f", in {function}"))
        source = files[file].splitlines()[max(number - 1, 0) : max(number, 0)]
        lines += [f"    {line.decode('utf-8-sig', 'replace').strip()[:200]}" for line in source]
    if report.type_name == "MemoryError":
        failure = over_limit("memory", limits)
    else:
        summary = f"{report.type_name}: {report.text}".removesuffix(": ")[:2000]
        causes = (Diagnosis(name, advice) for pattern, name, advice in _CAUSES if re.match(pattern, summary))
        failure = Failure("crashed", report.text if report.type_name in _OWN_WORDS else summary, next(causes, None))
        failure.exception_name = report.type_name
    failure.message = "\n".join([*lines, failure.message])
    failure.place = (frames[-1][0], max(frames[-1][1], 1)) if frames else None
    return failure


def ended(exit_code: int | None, limits: Limits) -> Failure:
    """The process went away in the middle of a call."""
    if exit_code == wire.OUT_OF_MEMORY_EXIT:
        return over_limit("memory", limits)
    if exit_code is not None and -exit_code in signal.valid_signals():
        return Failure("crashed", f"Your program was ended by signal {-exit_code} ({signal.strsignal(-exit_code)}).")
    return Failure("crashed", f"Your program exited with code {exit_code} before it had finished.")


def tampered(error: Exception) -> Failure:
    return Failure("crashed", f"Your program interfered with the grader's record of the run: {error}.")


def over_limit(limit: Limit, limits: Limits) -> Failure:
    match limit:
        case "cpu":
            return Failure("time", f"Over the time limit of {limits.cpu_seconds:g} s of CPU. Is there an endless loop?")
        case "wall":
            return Failure("time", f"Over the time limit of {limits.wall_limit:g} s. Does the code sleep or wait?")
        case "memory":
            return Failure("memory", f"Over the memory limit of {limits.memory_mb:g} MB.")
        case "threads":
            return Failure("crashed", f"Your program started more than {MAX_THREADS} threads.")
        case "scratch":
            return Failure("crashed", f"The working folder is full. {_SCRATCH_LIMIT}")

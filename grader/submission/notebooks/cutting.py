"""Cuts a notebook down to its excerpt."""

import ast
import pickle
from collections.abc import Collection

from grader.slicing.outline import Outline, Part, TooTangled
from grader.slicing.slicer import Selection, rebuild
from grader.slicing.usage import usage_of
from grader.submission.files import Ambiguous
from grader.submission.notebooks.cells import MAX_CODE_CHARACTERS
from grader.submission.notebooks.excerpt import Excerpt, Whole
from grader.submission.notebooks.experiments import find_experiments
from grader.submission.notebooks.plots import remove_drawing, remove_progress_bars
from grader.submission.notebooks.reading import Reader, TooManyMagics
from grader.submission.notebooks.redefinitions import keep_replaced_helpers

_SCRIPT_BLOCK_TESTS = "__name__ == '__main__'", "'__main__' == __name__"
# Calls that no name depends on, but that change how the rest runs.
_SETTINGS = {"sys.path.append", "sys.path.insert", "sys.path.extend", "sys.setrecursionlimit"}
_SETTINGS |= {f"{module}register" for module in ("", "gym.", "gymnasium.", "gym.envs.", "gym.envs.registration.")}


def excerpt_of(name: str, whole: Whole, wanted: Collection[str]) -> Excerpt:
    """Raises `Ambiguous` for a file past the limits."""
    try:
        return _excerpt(whole, _read(name, whole), wanted)
    except TooManyMagics:
        raise Ambiguous(f"{name} has too many magics and shell lines to be read. Remove them.") from None
    except (TooTangled, RecursionError):
        raise Ambiguous(
            f"{name} has over 20,000 statements, thousands that depend on each other, or too deep a one."
        ) from None


def all_code(name: str, whole: Whole) -> str:
    """All that can be read of it as plain Python, experiments too. Empty if it is past the limits."""
    try:
        return "\n".join(map(ast.unparse, _read(name, whole).statements()))
    except (TooManyMagics, RecursionError):
        return ""


def _read(name: str, whole: Whole) -> Reader:
    reader = Reader()
    if isinstance(whole, str):
        if len(whole) > MAX_CODE_CHARACTERS:
            raise Ambiguous(f"{name} has more than {MAX_CODE_CHARACTERS:,} characters of code. Move data to a file.")
        reader.add_file(whole)
    else:
        for text, first_line in whole:
            reader.add_cell(text, first_line)
    return reader


def _excerpt(whole: Whole, reader: Reader, wanted: Collection[str]) -> Excerpt:
    statements = _with_script_blocks_opened(reader.statements())
    remove_drawing(statements)
    remove_progress_bars(statements)
    outline = Outline(statements)
    values = [name for name in wanted if _is_computed(name, outline)]
    graded = [name for name in wanted if name not in values]
    experiments = find_experiments(outline, graded)
    if renamed := keep_replaced_helpers(outline, experiments, graded):
        outline = Outline(renamed)
        experiments = find_experiments(outline, graded)

    for_code = Selection(outline, left_out=experiments, may_fail=True)
    for_code.add(graded, filter(_is_setting, outline.parts))
    for_values = Selection(outline)  # a table that is asked for by name needs the experiment that makes it
    for_values.add(values)
    kept, needed = for_code.kept | for_values.kept, for_code.names | for_values.names
    steps = rebuild(outline, kept)

    bound = {name for part in kept for name in part.usage.binds}
    nodes = [node for step in steps for node in ast.walk(step)]
    calls = (node.func for node in nodes if isinstance(node, ast.Call))
    modules = (
        getattr(node, "module", None) or alias.name
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    )
    lines = {name: cell.line for cell in reader.unreadable for name in cell.names}
    lines |= {name: part.node.lineno for part in outline.parts for name in part.usage.binds}
    lines |= {name: parts[-1].node.lineno for name, parts in outline.definitions.items()}
    unreadable = tuple(cell for cell in reader.unreadable if cell.names & needed)
    lost = sorted({name for cell in unreadable for name in cell.names if name in wanted} - bound)
    return Excerpt(
        whole=whole,
        wanted=tuple(wanted),
        code="".join(f"{ast.unparse(step)}\n" for step in steps) + "".join(f"{name} = unreadable\n" for name in lost),
        pickled_steps=pickle.dumps([(step, usage_of(step).binds) for step in steps]),
        lines=lines,
        called=frozenset(callee.id for callee in calls if isinstance(callee, ast.Name)) | frozenset(graded),
        imported=frozenset(module.partition(".")[0] for module in modules),
        unreadable=unreadable,
        from_experiments=frozenset(name for part in experiments for name in (part.usage.binds & needed) - bound),
        written=reader.written,
    )


def _is_computed(name: str, outline: Outline) -> bool:
    """Whether the name stands for a value, such as a table, and not for a function or class."""
    writers = outline.writers.get(name, [])
    if not writers or name in outline.definitions or any(part.is_import for part in writers):
        return False
    return not any(getattr(call.func, "id", "") == name for part in outline.parts for call in part.usage.calls)


def _is_setting(part: Part) -> bool:
    match part.node:
        case ast.Expr(ast.Call(ast.Name() | ast.Attribute() as function)):
            return ast.unparse(function) in _SETTINGS
    return False


def _with_script_blocks_opened(statements: list[ast.stmt]) -> list[ast.stmt]:
    """In a notebook, `if __name__ == "__main__":` is true."""
    opened: list[ast.stmt] = []
    for statement in statements:
        if isinstance(statement, ast.If) and ast.unparse(statement.test) in _SCRIPT_BLOCK_TESTS:
            opened += statement.body
        else:
            opened.append(statement)
    return opened

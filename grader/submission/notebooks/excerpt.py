"""The part of a notebook that grading runs. It is sent to the student's process, so this module stays light."""

import ast
import pickle

from msgspec import Struct

Step = tuple[ast.stmt, set[str]]  # a statement, and the names that it binds
Whole = tuple[tuple[str, int], ...] | str  # a notebook's code cells, each with its first line, or a Python file's text


class Unreadable(Struct, frozen=True):
    """A cell that does not parse."""

    names: frozenset[str]  # that it seems to define
    line: int
    message: str


class Excerpt(Struct, frozen=True):
    """Line numbers are those of a notebook's listing, or of a Python file itself."""

    whole: Whole
    wanted: tuple[str, ...]
    code: str  # the same as the steps, as text, for whatever only looks at them
    pickled_steps: bytes  # pickled once, since every test is sent them
    lines: dict[str, int]  # where each name of the whole gets its last definition
    called: frozenset[str]  # names that the steps need as functions or classes
    imported: frozenset[str]  # the packages that the steps import
    unreadable: tuple[Unreadable, ...]  # the cells that do not parse, and that hold a needed name
    from_experiments: frozenset[str]  # needed names that only an experiment sets
    written: dict[str, str]  # the files that cells write

    @property
    def steps(self) -> list[Step]:
        steps: list[Step] = pickle.loads(self.pickled_steps)
        return steps

    def line_in_whole(self, line: int) -> int:
        """Where the statement starts that is on this line of `code`."""
        printed = ast.parse(self.code).body
        for shown, (original, _) in zip(printed, self.steps, strict=False):
            if shown.lineno <= line <= (shown.end_lineno or 0):
                pairs = zip(_statements_of(shown), _statements_of(original), strict=True)
                return max((one.lineno, other.lineno) for one, other in pairs if one.lineno <= line)[1]
        return self.unreadable[0].line if self.unreadable else 1


def _statements_of(statement: ast.stmt) -> list[ast.stmt]:
    return [node for node in ast.walk(statement) if isinstance(node, ast.stmt)]

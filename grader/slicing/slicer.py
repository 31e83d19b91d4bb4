"""Keeps the statements that some names need, in their order."""

import ast
import copy
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from grader.slicing.outline import Block, Outline, Part
from grader.slicing.usage import Definition


def needed_statements(
    statements: Sequence[ast.stmt],
    wanted: Iterable[str],
    *,
    always: Callable[[ast.stmt], bool] = lambda statement: False,
    also_reads: Callable[[ast.stmt], Iterable[str]] = lambda statement: (),
) -> list[ast.stmt]:
    """The definitions, imports and other statements that give the `wanted` names their final values.

    Statements that change a needed object count, as `cases.append(1)` and `Agent.step = step` do. An import keeps only
    its needed names, and an `if`, `for` or `with` only the needed part of its body. `*` and `__future__` imports stay.

    `always` picks statements to keep in any case. `also_reads` gives the names that a statement needs in ways which
    Python does not show, as a test needs its fixtures.
    """
    outline = Outline(statements)
    for part in outline.parts:
        if not part.is_header:
            part.usage.later_reads.update(also_reads(part.node))
    selection = Selection(outline)
    selection.add(wanted, [part for part in outline.parts if always(part.node)])
    return rebuild(outline, selection.kept)


class Selection:
    """The parts that are needed so far.

    Those in `left_out` are treated as absent. `may_fail` is for code that runs on after an error. The binding before an
    assignment is then kept too if the assignment calls something or takes a function's name, and a name that is bound
    only after its use is still found.
    """

    def __init__(self, outline: Outline, left_out: Collection[Part] = (), may_fail: bool = False) -> None:
        self.kept: set[Part] = set()
        self.names: set[str] = set()  # all that were looked for
        self._outline = outline
        self._left_out = left_out
        self._may_fail = may_fail
        self._end = len(outline.parts)
        self._waiting: list[tuple[str, int]] = []  # a name, and the position before which it must have its value
        self._followed: set[tuple[str, Part]] = set()

    def add(self, names: Iterable[str], parts: Iterable[Part] = ()) -> None:
        self._waiting += [(name, self._end) for name in names]
        for part in [*parts, *filter(_affects_any_name, self._outline.parts)]:
            self._keep(part)
        while self._waiting:
            self._find_value(*self._waiting.pop())

    def _find_value(self, name: str, position: int) -> None:
        self.names.add(name)
        writers = self._outline.writers.get(name, [])
        earlier = bisect_left(writers, position, key=lambda part: part.position)
        if self._may_fail and not earlier:  # cells can be run in any order
            earlier = len(writers)
        for index in reversed(range(earlier)):
            self._outline.count_work(1)
            part = writers[index]
            if part in self._left_out:
                continue
            if (name, part) in self._followed:
                return
            self._followed.add((name, part))
            self._keep(part)
            if self._replaces(part, name):
                return

    def _replaces(self, part: Part, name: str) -> bool:
        """Whether nothing that happened to the name before this part matters after it."""
        if part.parent or name not in part.usage.binds:
            return False
        if isinstance(part.node, Definition):
            return True
        if self._may_fail and (part.usage.calls or name in self._outline.definitions):
            return False
        return isinstance(part.node, ast.Assign | ast.AnnAssign)

    def _keep(self, part: Part) -> None:
        if part in self.kept or part in self._left_out:
            return
        self.kept.add(part)
        if part.parent:
            self._keep(part.parent)
        reads = set(part.usage.reads)
        if part.usage.calls:  # the functions that it may call read their globals now
            reads.update(*(other.usage.later_reads for other in self._outline.reach(reads)))
        loop = part.outermost_loop
        position = loop.end if loop else part.position  # in a loop, later lines run before it too
        self._waiting += [(name, position) for name in reads]
        self._waiting += [(name, self._end) for name in part.usage.later_reads]


def _affects_any_name(part: Part) -> bool:
    return "*" in part.usage.binds or (isinstance(part.node, ast.ImportFrom) and part.node.module == "__future__")


def rebuild(outline: Outline, kept: Collection[Part]) -> list[ast.stmt]:
    """The statements of which the `kept` parts consist. Those that were given are not altered."""
    parts_of: dict[ast.stmt, list[Part]] = defaultdict(list)
    for part in outline.parts:
        if part in kept:
            parts_of[part.statement].append(part)

    def cut(statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        parts = (part for statement in statements for part in parts_of.get(statement, []))
        return [
            cut_block(part.node) if part.is_header and isinstance(part.node, Block) else part.node for part in parts
        ]

    def cut_block(block: Block) -> Block:
        block = copy.copy(block)
        block.body = cut(block.body) or [ast.copy_location(ast.Pass(), block)]
        if not isinstance(block, ast.With):
            block.orelse = cut(block.orelse)
        return block

    return cut(outline.statements)

"""The student's statements: what each reads and assigns, and what stands around it."""

import ast
import functools
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from grader.sandbox.worker.tracer import Plan, Watch
from grader.submission.layout import Layout
from grader.submission.sources import Source

Function = ast.FunctionDef | ast.AsyncFunctionDef

_MAX_READS = 12
_MAX_BYTES = 100_000  # of a submission's Python. Parsing more would take longer than locating may
_COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp


@dataclass(eq=False)
class Statement:
    """A simple statement, or the head of a compound one. Those that share a line count as one."""

    file: str
    node: ast.stmt
    parent: "Statement | None"  # the `if`, loop or the like that holds it, within its function
    function: Function | None
    is_given: bool  # its function is as the template has it
    parts: list[ast.AST] = field(default_factory=list)  # all that runs on its lines

    @property
    def line(self) -> int:
        return self.node.lineno

    @property
    def is_loop(self) -> bool:
        return isinstance(self.node, ast.For | ast.While)

    def ancestors(self) -> Iterator["Statement"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    @functools.cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for part in self.parts for node in ast.walk(part)]

    @functools.cached_property
    def reads(self) -> dict[str, ast.expr]:
        """Names, attributes and entries, by their text. Looking at them changes nothing."""
        inner = {node.id for each in self.nodes if isinstance(each, ast.comprehension) for node in _names(each.target)}
        found = [expression for part in self.parts for expression in _reads(part, inner)]
        return {ast.unparse(expression): expression for expression in found[:_MAX_READS]}

    @functools.cached_property
    def targets(self) -> list[ast.expr]:
        return [target for part in self.parts for target in _targets(part)]

    @functools.cached_property
    def changes(self) -> set[str]:
        """The variables that it assigns, writes into or calls a method of, as `variable_of` names them."""
        changed = list(self.targets)
        for part in self.parts:
            match part:
                case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend" | "fill" | "update" | "add"))):
                    changed.append(owner)
        return set(map(variable_of, changed))

    def watch(self, number: int) -> Watch:
        assigned = [each for each in self.targets if isinstance(each, ast.Name | ast.Attribute) and _is_plain(each)]
        writes_inside = any(not isinstance(target, ast.Name) for target in self.targets)
        calls = any(isinstance(part, ast.Expr) for part in self.parts)
        return Watch(number, tuple(self.reads), tuple(map(ast.unparse, assigned)), writes_inside or calls)


class Statements(list[Statement]):
    """Those of all the student's files. The tracer knows each by its position."""

    def __init__(self, layout: Layout, templates: Sequence[Source]) -> None:
        self._given = frozenset[str]().union(*(_functions_of(template.code) for template in templates))
        self._environments = {name for template in templates for name in _environments_of(template.code)}
        self._by_line: dict[str, dict[int, int]] = {}
        room = _MAX_BYTES
        for file, content in sorted(layout.files.items(), key=lambda pair: len(pair[1])):
            if file.endswith(".py") or layout.cells(file):
                room -= len(content)
                self._by_line[file] = {}
                self._add(file, _body_of(layout, file) if room >= 0 else [], None, None, False)

    @functools.cached_property
    def plan(self) -> Plan:
        watches = [statement.watch(number) for number, statement in enumerate(self)]
        return {file: {line: watches[n] for line, n in lines.items()} for file, lines in self._by_line.items()}

    def _add(
        self, file: str, body: Sequence[ast.AST], parent: Statement | None, function: Function | None, is_given: bool
    ) -> None:
        for node in body:
            if isinstance(node, Function):
                given = ast.dump(node) in self._given
                if not (given and _only_computes(node)):
                    self._add(file, node.body, None, node, given)
            elif isinstance(node, ast.ClassDef) and node.name in self._environments:
                continue  # the template's environment, in whichever version, is not the student's work
            elif isinstance(node, ast.ClassDef | ast.Try | ast.ExceptHandler | ast.match_case):
                self._add(file, _inner(node), parent, function, is_given)
            elif isinstance(node, ast.stmt):
                statement = self._statement(file, node, parent, function, is_given)
                self._add(file, _inner(node), statement, function, is_given)

    def _statement(
        self, file: str, node: ast.stmt, parent: Statement | None, function: Function | None, is_given: bool
    ) -> Statement:
        lines, inner = self._by_line[file], _inner(node)
        if node.lineno not in lines:
            lines[node.lineno] = len(self)
            self.append(Statement(file, node, parent, function, is_given))
        number = lines[node.lineno]
        parts = [child for child in ast.iter_child_nodes(node) if child not in inner] if inner else [node]
        self[number].parts += parts
        last = max([node.lineno, *(getattr(part, "end_lineno", 0) for part in parts)])
        lines.update(dict.fromkeys(range(node.lineno, last + 1), number))
        return self[number]


def variable_of(expression: ast.expr) -> str:
    """`q` for `q[a]`, and `.q` for `self.q[a]`: an attribute is the same whatever its object is called."""
    while isinstance(expression, ast.Subscript):
        expression = expression.value
    if isinstance(expression, ast.Attribute):
        return f".{expression.attr}"
    return expression.id if isinstance(expression, ast.Name) else ""


def _body_of(layout: Layout, file: str) -> list[ast.stmt]:
    """A notebook is parsed cell by cell, since some of them may not be Python."""
    if not (cells := layout.cells(file)):
        return _parsed(layout.files[file])
    code = (cell for cell in cells if cell.kind == "code")
    return [node for cell in code for node in _parsed("\n" * (cell.first_line - 1) + _without_magics(cell.text))]


def _without_magics(text: str) -> str:
    return "\n".join("" if line.startswith(("%", "!")) else line for line in text.split("\n"))


def _parsed(source: str | bytes) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except (SyntaxError, ValueError):
        return []


@functools.lru_cache(maxsize=4)
def _functions_of(template: bytes) -> frozenset[str]:
    members = [each for node in _parsed(template) for each in (node.body if isinstance(node, ast.ClassDef) else [node])]
    return frozenset(ast.dump(member) for member in members if isinstance(member, Function))


@functools.lru_cache(maxsize=4)
def _environments_of(template: bytes) -> list[str]:
    """The classes that the template gives with a whole `step(..., action)`."""
    classes = [node for node in _parsed(template) if isinstance(node, ast.ClassDef)]
    steps = [(node.name, each) for node in classes for each in node.body if isinstance(each, Function)]
    return [
        name
        for name, each in steps
        if each.name == "step" and each.args.args[-1].arg == "action" and len(each.args.args) <= 3
    ]


def _only_computes(function: Function) -> bool:
    """Then there is nothing to see inside: it fills no table and takes no step."""
    for node in ast.walk(function):
        match node:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()) | ast.Attribute(attr="step"):
                return False
    return True


def _inner(node: ast.AST) -> list[ast.AST]:
    kinds = ast.stmt | ast.ExceptHandler | ast.match_case
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, kinds)]


def _names(node: ast.AST) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name)]


def _targets(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Assign(targets) | ast.Tuple(targets, ast.Store()) | ast.List(targets, ast.Store()):
            return [each for target in targets for each in _targets(target)]
        case ast.AugAssign(target) | ast.AnnAssign(target, _, ast.expr()) | ast.Starred(target, ast.Store()):
            return _targets(target)
        case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            return [node]
    return []


def _is_plain(expression: ast.AST) -> bool:
    effects = ast.Call, ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await, *_COMPREHENSIONS
    return not any(isinstance(node, effects) for node in ast.walk(expression))


def _reads(node: ast.AST, inner_names: set[str]) -> Iterator[ast.expr]:
    """In the order of the text. `inner_names` exist only within a comprehension."""
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Call(ast.Name("len" | "print")) | ast.Lambda() | ast.Name(ctx=ast.Store()):
            return
        case ast.Attribute(ctx=ast.Store()):
            return
        case ast.Call(function):
            children = [*([function.value] if isinstance(function, ast.Attribute) else []), *children[1:]]
        case ast.AugAssign(target) if _is_plain(target):
            yield target
        case ast.Subscript(_, index, ast.Store()):
            children = [index]
        case ast.Name() | ast.Attribute() | ast.Subscript() if _is_plain(node):
            if not any(name.id in inner_names for name in _names(node)):
                yield node
                children = [node.slice] if isinstance(node, ast.Subscript) else []
    for child in children:
        yield from _reads(child, inner_names)

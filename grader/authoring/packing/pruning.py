"""Takes hidden tests out of a source file, with everything that only they use."""

import ast
import copy
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from grader.slicing.outline import Block
from grader.slicing.slicer import needed_statements
from grader.slicing.usage import Definition, Function, usage_of


@dataclass(frozen=True)
class Wanted:
    """What some tests need of one file."""

    names: Collection[str] = ()
    lines: Collection[int] = ()  # of the statements that make checks, which may bind no name


def names_used(node: ast.AST) -> set[str]:
    """All that may be a name in another file. Arguments and texts count, since that is how pytest asks for fixtures."""
    used = set()
    for each in ast.walk(node):
        match each:
            case ast.Name(name) | ast.arg(name) | ast.Attribute(_, name) | ast.alias(name) | ast.Constant(str(name)):
                used.add(name)
    return used


def names_taken_from(module: str, users: Sequence[ast.AST]) -> set[str]:
    """The names that other files take from a module. If one of them does so unseen, all that they mention."""
    taken: set[str] = set()
    for user in users:
        nodes = list(ast.walk(user))
        aliases = {module}
        aliases |= {
            node.asname for node in nodes if isinstance(node, ast.alias) and node.asname and _last(node) == module
        }
        owners = set()
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and (node.module or module).rpartition(".")[2] == module:
                taken.update(alias.name for alias in node.names)
            elif isinstance(node, ast.Attribute) and _last(node.value) in aliases:
                taken.add(node.attr)
                owners.add(node.value)
        is_imported = any(isinstance(node, ast.alias) and _last(node) == module for node in nodes)
        is_passed_on = any(isinstance(node, ast.Name) and node.id in aliases and node not in owners for node in nodes)
        is_named = any(isinstance(node, ast.Constant) and node.value == f"{module}.py" for node in nodes)
        if "*" in taken or (is_imported and is_passed_on) or is_named:
            return set().union(*map(names_used, users))
    return taken


def _last(node: ast.AST) -> str:
    """`b` of `a.b`."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name):
            return name.rpartition(".")[2]
    return ""


def prune(source: bytes, public: Wanted, hidden: Wanted, for_pytest: bool = False) -> bytes:
    """Keeps what the public tests need. Comments go too, since they may speak of what is hidden."""
    tree = ast.parse(source)
    for_hidden = _names_bound(_slice(tree.body, hidden, for_pytest))
    tree = _WithoutTests(Wanted(set(hidden.names) - set(public.names), hidden.lines), for_pytest).visit(tree)
    only_hidden = for_hidden - _names_bound(_slice(tree.body, public, for_pytest))
    setup = [line for statement in tree.body for line in _setup_lines(statement, only_hidden)]
    tree.body = _slice(tree.body, Wanted(public.names, [*public.lines, *setup]), for_pytest)
    return ast.unparse(ast.fix_missing_locations(tree)).encode() + b"\n"


def _slice(statements: list[ast.stmt], wanted: Wanted, for_pytest: bool) -> list[ast.stmt]:
    def always(statement: ast.stmt) -> bool:
        return _holds_line(statement, wanted.lines) or (for_pytest and _is_found_by_pytest(statement, wanted.names))

    may_be_fixtures = _names_bound([each for each in statements if isinstance(each, Function | ast.ImportFrom)])

    def fixtures(statement: ast.stmt) -> Iterable[str]:
        return may_be_fixtures.intersection(_arguments_and_texts(statement)) if for_pytest else ()

    return needed_statements(copy.deepcopy(statements), wanted.names, always=always, also_reads=fixtures)


def _names_bound(statements: list[ast.stmt]) -> set[str]:
    return usage_of(*statements).binds


def _setup_lines(statement: ast.stmt, only_hidden: set[str]) -> list[int]:
    """The lines of calls such as `gymnasium.register(...)`, which any test may rely on without naming anything."""
    if isinstance(statement, Definition) or usage_of(statement).reads & {"__name__", *only_hidden}:
        return []
    return [
        node.lineno for node in ast.walk(statement) if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    ]


def _holds_line(statement: ast.stmt, lines: Collection[int]) -> bool:
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    return any(first <= line <= (statement.end_lineno or first) for line in lines)


def _is_found_by_pytest(statement: ast.stmt, tests: Collection[str]) -> bool:
    """A class that holds one of the tests, or what pytest runs or reads unasked."""
    if any(name.startswith(("pytest_", "pytestmark", "setup_", "teardown_")) for name in usage_of(statement).binds):
        return True
    if isinstance(statement, ast.ClassDef):
        return any(isinstance(member, Function) and member.name in tests for member in statement.body)
    decorators = [each for each in getattr(statement, "decorator_list", []) if isinstance(each, ast.Call)]
    return any(keyword.arg == "autouse" for decorator in decorators for keyword in decorator.keywords)


def _arguments_and_texts(statement: ast.stmt) -> Iterable[str]:
    for node in ast.walk(statement):
        match node:
            case ast.arg(name) | ast.Constant(str(name)):
                yield name


class _WithoutTests(ast.NodeTransformer):
    """Removes the hidden tests themselves, so that no chance likeness of names can bring one along."""

    def __init__(self, hidden: Wanted, for_pytest: bool) -> None:
        self._hidden = hidden
        self._for_pytest = for_pytest

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Module | Block) or (self._for_pytest and isinstance(node, ast.ClassDef)):
            return self.generic_visit(node)
        is_pytest_test = self._for_pytest and isinstance(node, Function) and node.name in self._hidden.names
        if is_pytest_test or (isinstance(node, ast.stmt) and _holds_line(node, self._hidden.lines)):
            return ast.copy_location(ast.Pass(), node)
        return node

"""What a source defines and imports, read from its syntax. Nothing is run."""

import ast
import hashlib
import itertools
import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

Function = ast.FunctionDef | ast.AsyncFunctionDef
MAX_PARSED_BYTES = 1 << 20  # a syntax tree takes several hundred times the memory of its source
_MAX_SALVAGED = 200  # of each kind of line
_DECORATION = {"annotation", "returns", "type_comment", "kind", "ctx", "simple"}


@dataclass(frozen=True)
class Import:
    module: str  # dotted, and empty in `from . import x`
    level: int = 0  # the number of leading dots
    names: tuple[str, ...] = ()  # what `from module import ...` takes


@dataclass(frozen=True)
class Binding:
    """A statement that gives a top-level name its value."""

    statement: ast.stmt
    imported: Import | None = None  # with the one name that is taken


class Outline:
    def __init__(self, code: bytes, *, parse: bool = True) -> None:
        """Without `parse`, or if the code is too long or has a syntax error, only single lines are read."""
        tree = parsed(code) if parse and len(code) <= MAX_PARSED_BYTES else None
        self.complete = tree is not None
        self._code = code
        self.statements = [each for each in tree.body if not _is_script_block(each)] if tree else _salvaged(code)
        self._all_statements = tree.body if tree else self.statements

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        """Each top-level name with its bindings, in order. `from x import *` is listed under `*`."""
        found: dict[str, list[Binding]] = {}
        for statement in _nested(self.statements, in_definitions=False):
            for name, binding in _bindings_of(statement):
                found.setdefault(name, []).append(binding)
        return found

    @cached_property
    def imports(self) -> list[Import]:
        """All of them, also those in functions and in the script block."""
        return [each for statement in _nested(self._all_statements) for each in _imports_of(statement)]

    @cached_property
    def required_imports(self) -> list[Import]:
        """Without those in the script block or under a `try` or `if`, which may never be needed."""
        found: list[Import] = []
        waiting: list[ast.stmt] = list(self.statements)
        while waiting:
            statement = waiting.pop()
            found += _imports_of(statement)
            if not isinstance(statement, ast.Try | ast.If):
                waiting += getattr(statement, "body", [])
        return found

    @cached_property
    def texts(self) -> set[str]:
        """Its string constants, among which are the names of the files that it opens."""
        return {node.value for node in self._nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}

    def may_define(self, name: str) -> bool:
        """Whether it could give `name` a value in a way that `bindings` cannot follow, as `globals()[name] = ...`."""
        for node in self._nodes:
            match node:
                case ast.Name(found, ast.Store()) | ast.Subscript(slice=ast.Constant(found), ctx=ast.Store()):
                    if found == name:
                        return True
                case ast.ImportFrom(module, aliases) if module not in sys.stdlib_module_names:
                    if any((alias.asname or alias.name) == name for alias in aliases):
                        return True
        return False

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two sources that differ only in layout, comments or their script blocks."""
        return fingerprint(self.statements) if self.complete else hashlib.sha256(self._code).hexdigest()

    @cached_property
    def running_nodes(self) -> list[ast.AST]:
        """All its syntax but the script block, which grading does not run."""
        return [node for statement in self.statements for node in ast.walk(statement)]

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return [node for statement in self._all_statements for node in ast.walk(statement)]


def parsed(code: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def fingerprint(statements: Iterable[ast.stmt]) -> str:
    """Leaves out docstrings and annotations. It does not recurse, since a tree may be very deep."""
    digest = hashlib.sha256()
    waiting: list[object] = [list(statements)]
    while waiting:
        item = waiting.pop()
        if isinstance(item, ast.AST):
            label = type(item).__name__
            waiting += [value for field, value in ast.iter_fields(item) if field not in _DECORATION]
        elif isinstance(item, list):
            kept = [each for each in item if not does_nothing(each)]
            label = f"[{len(kept)}]"
            waiting += kept
        else:
            label = hex(item) if type(item) is int else ascii(item)  # Python refuses to print a very long decimal
        digest.update(f"{label},".encode())
    return digest.hexdigest()


def does_nothing(node: object) -> bool:
    """A docstring, `...` or `pass`."""
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _is_script_block(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), orelse=[]):
            return True
        case ast.If(ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]), orelse=[]):
            return True
    return False


def _nested(statements: list[ast.stmt], *, in_definitions: bool = True) -> Iterator[ast.stmt]:
    """The statements, and those in their blocks, in the order of the file."""
    waiting: list[ast.AST] = list(reversed(statements))
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.stmt):
            yield node
        if in_definitions or not isinstance(node, Function | ast.ClassDef):
            for block in ("finalbody", "orelse", "handlers", "cases", "body"):
                waiting += reversed(getattr(node, block, ()))


def _bindings_of(statement: ast.stmt) -> Iterator[tuple[str, Binding]]:
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name, Binding(statement)
        case ast.ImportFrom(module, aliases, level):
            for alias in aliases:
                yield alias.asname or alias.name, Binding(statement, Import(module or "", level, (alias.name,)))
        case ast.Assign() | ast.AnnAssign(value=ast.expr()):
            for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
                for node in ast.walk(target):
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                        yield node.id, Binding(statement)


def _imports_of(node: ast.AST) -> list[Import]:
    match node:
        case ast.Import(aliases):
            return [Import(alias.name) for alias in aliases]
        case ast.ImportFrom(module, aliases, level):
            return [Import(module or "", level, tuple(alias.name for alias in aliases))]
    return []


def _salvaged(code: bytes) -> list[ast.stmt]:
    """The unindented lines that can be read by themselves. A definition keeps only its name."""
    definitions: dict[bytes, int] = {}
    assignments: dict[bytes, int] = {}
    imports: dict[bytes, int] = {}
    for number, line in enumerate(code.removeprefix(b"\xef\xbb\xbf").splitlines(), start=1):
        words = line[:300].replace(b"(", b" ").replace(b":", b" ").split(maxsplit=2)
        if len(words) < 2 or line[:1].isspace():
            continue
        if words[0] in (b"def", b"class"):
            definitions[words[1] + b" = unknown"] = number
        elif words[1] == b"=":
            assignments[words[0] + b" = unknown"] = number
        elif words[0] in (b"import", b"from"):
            imports[line[:300]] = number
    statements: list[ast.stmt] = []
    for kind in (definitions, assignments, imports):
        for line, number in itertools.islice(kind.items(), _MAX_SALVAGED):
            if tree := parsed(line):
                statements += ast.increment_lineno(tree, number - 1).body
    return sorted(statements, key=lambda statement: statement.lineno)

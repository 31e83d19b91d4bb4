"""Pickles a recording. An assignment's functions and classes go as source, which any version of Python can read.

Only what the recording refers to is taken, definition by definition. That is the code which grading sends to the
student's process too, and the environments of thresholds.
"""

import ast
import copy
import dis
import functools
import importlib
import inspect
import io
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.recorded.storage import KeptObject, complete, define
from grader.sandbox.objects import StudentObject

_Function = ast.FunctionDef | ast.Lambda
_WITHOUT_ANSWERS = ("reference.arrays", "reference.changes", "reference.trace")


class Unrecordable(Exception):
    """A test cannot be turned into data. The message completes "It is left out, because ..."."""


class SourcePickler(pickle.Pickler):
    """`files` are the assignment's Python files, by the names of their modules."""

    def __init__(self, buffer: io.BytesIO, files: dict[str, list[Path]]) -> None:
        super().__init__(buffer, protocol=5)
        self.definitions: list[str] = []  # the names of those that went as source
        self.packages: set[str] = set()  # that the recording imports
        self._files = files

    def reducer_override(self, value: Any) -> Any:
        if type(value) is StudentObject:
            return KeptObject, value.__reduce__()[1]
        if isinstance(value, ModuleType):
            if not _is_installed(value.__name__):
                raise Unrecordable(f"it sends the whole module {value.__name__} to the student's process")
            self.packages.add(value.__name__.partition(".")[0])
            return importlib.import_module, (value.__name__,)
        inner = inspect.unwrap(value) if isinstance(value, FunctionType | functools._lru_cache_wrapper) else value
        if not isinstance(inner, FunctionType | type):
            return NotImplemented
        if _is_installed(inner.__module__) and "<" not in inner.__qualname__:
            self.packages.add(inner.__module__.partition(".")[0])
            return NotImplemented
        if inner.__module__.startswith("reference.") and not inner.__module__.startswith("reference.environments"):
            raise Unrecordable(f"it needs {inner.__module__}.{inner.__qualname__}, which may hold an answer")
        if "<lambda>" not in inner.__qualname__:
            self.definitions.append(inner.__name__)
        return self._class(inner) if isinstance(inner, type) else _function(inner, is_decorated=inner is not value)

    def _class(self, kind: type) -> Any:
        methods = [each for each in map(_plain_function, vars(kind).values()) if each]
        methods = [each for each in methods if Path(each.__code__.co_filename).is_file()]
        methods = [each for each in methods if each.__globals__.get("__name__") == kind.__module__]
        paths = [Path(each.__code__.co_filename) for each in methods[:1]] or self._files.get(kind.__module__, [])
        nodes = (node for path in paths for node in ast.walk(_tree(path)) if isinstance(node, ast.ClassDef))
        found = [node for node in nodes if node.name == kind.__name__]
        if len(found) != 1:
            raise Unrecordable(f"the source of the class {kind.__name__} cannot be found")
        scope = dict(vars(sys.modules[kind.__module__])) if kind.__module__ in sys.modules else {}
        scope |= {base.__name__: base for base in kind.__bases__}
        for method in methods:
            scope |= _scope_of(method)
        return _reduced(copy.deepcopy(found[0]), kind.__name__, scope, {})


def _is_installed(module: str) -> bool:
    """Whether a student's Python will have it. An assignment's own modules are forgotten once they are loaded."""
    if module.partition(".")[0] == "reference":
        return module in _WITHOUT_ANSWERS
    return module in sys.modules


def _plain_function(member: Any) -> FunctionType | None:
    for name in ("fget", "func", "__func__"):
        member = getattr(member, name, member)
    return inspect.unwrap(member) if isinstance(member, FunctionType) else None


def _scope_of(function: FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return function.__globals__ | {name: cell.cell_contents for name, cell in cells if name != "__class__"}


def _function(function: FunctionType, is_decorated: bool) -> Any:
    node = copy.deepcopy(_node_of(function.__code__))
    attributes = {}
    if not is_decorated:  # its defaults may have been worked out from variables that are gone
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        attributes = {"__defaults__": function.__defaults__, "__kwdefaults__": function.__kwdefaults__}
    if isinstance(node, ast.Lambda):
        assignment = ast.Assign([ast.Name("function", ast.Store())], node)
        return _reduced(assignment, "function", _scope_of(function), attributes)
    node.decorator_list = node.decorator_list if is_decorated else []
    return _reduced(node, node.name, _scope_of(function), attributes)


def _node_of(code: CodeType) -> _Function:
    places = [(line, column) for line, end, column, end_column in code.co_positions() if line and end_column]

    def is_it(node: _Function) -> bool:
        if isinstance(node, ast.FunctionDef):
            return min([node.lineno, *(each.lineno for each in node.decorator_list)]) == code.co_firstlineno
        start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
        return node.lineno == code.co_firstlineno and all(start <= place <= end for place in places)

    nodes = (node for node in ast.walk(_tree(Path(code.co_filename))) if isinstance(node, _Function))
    found = [node for node in nodes if getattr(node, "name", "<lambda>") == code.co_name and is_it(node)]
    if not found:
        raise Unrecordable(f"the source of {code.co_qualname} cannot be found")
    return found[-1]


@functools.lru_cache(maxsize=64)
def _parsed(source: bytes) -> ast.Module:
    return ast.parse(source)


def _tree(path: Path) -> ast.Module:
    return _parsed(path.read_bytes() if path.is_file() else b"")


def _reduced(node: ast.stmt, name: str, scope: dict[str, Any], attributes: dict[str, Any]) -> Any:
    for each in ast.walk(node):
        if isinstance(each, ast.arg):
            each.annotation = None
        elif isinstance(each, ast.FunctionDef):
            each.returns = None
        elif isinstance(each, ast.Nonlocal) and getattr(node, "name", "") == name and each in getattr(node, "body", ()):
            raise Unrecordable(f"{name} changes a variable of the function around it")
    source = ast.unparse(ast.fix_missing_locations(node))
    top_level = compile(source, name, "exec", dont_inherit=True)
    now, later = set[str](), set[str]()
    for used, is_in_a_call in _globals_read(top_level, False):
        (later if is_in_a_call else now).add(used)

    def values(names: set[str]) -> dict[str, Any]:
        return {each: scope[each] for each in sorted(names) if each in scope and each not in (name, "__name__")}

    return define, (source, name, values(now)), (values(later - now), attributes), None, None, complete


def _globals_read(code: CodeType, is_in_a_call: bool) -> Iterator[tuple[str, bool]]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield step.argval, is_in_a_call
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            is_function = bool(inner.co_flags & inspect.CO_OPTIMIZED) and not inner.co_name.endswith(("comp>", "expr>"))
            yield from _globals_read(inner, is_in_a_call or is_function)

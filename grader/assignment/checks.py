"""Finds the checks in an assignment's checks.py."""

import ast
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from grader.assignment.shared import SharedFinder, shared_folder, shared_folder_holding, shared_folders_around
from grader.errors import CannotGrade
from grader.text import suggestion

_USAGE = "Write a bare @check above a function of one argument, `def name(test):`. Weights go in assignment.toml."


@dataclass(frozen=True)
class Check:
    function: Callable[[Any], float | None]
    title: str
    source: Path
    defined_as: str  # the name of its function in `source`
    settings: Mapping[str, Any] = field(default_factory=dict)  # what assignment.toml may override


def title_of(function: Any, otherwise: str) -> str:
    return (inspect.getdoc(function) or otherwise).partition("\n")[0].removesuffix(".")


def check(function: Callable[[Any], float | None]) -> Check:
    """Makes a function a test. Its name names the test, and its docstring's first line is the title students see.

    It takes a `Test`. It passes by returning nothing, gives partial credit by returning a score from 0 to 1, and fails
    by raising `Wrong`.
    """
    if not inspect.isfunction(function) or len(inspect.signature(function).parameters) != 1:
        raise TypeError(_USAGE)
    name = function.__name__
    return Check(function, title_of(function, name), Path(function.__code__.co_filename), name)


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Lets an assignment's files import each other and shared folders, and forgets them afterwards.

    Another assignment may use the same names. And a function whose module is forgotten travels to the worker by value,
    which it must, since the worker cannot read the folder.
    """
    before = set(sys.modules)
    shared = SharedFinder(folder)
    sys.path.insert(0, str(folder))
    sys.meta_path.append(shared)
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.meta_path.remove(shared)
        for name in set(sys.modules) - before:
            file = str(vars(sys.modules[name]).get("__file__") or "") if sys.modules[name] else ""
            package = name.partition(".")[0]
            if package in shared.found or file.startswith(str(folder / package)) or Path(file).parent == folder:
                del sys.modules[name]


def read_source(path: Path) -> str:
    """The text of a Python file. Python's own message for a wrong encoding names neither the file nor the cure."""
    with suppress(SyntaxError, UnicodeError):
        if "\0" not in (text := decode_source(path.read_bytes())):
            return text
    raise CannotGrade(f"{path} is not UTF-8 text. Save it as UTF-8.")


def load_checks(path: Path) -> dict[str, Check]:
    source = read_source(path)
    module = ModuleType(f"rlgrade_{path.stem}")
    module.__file__ = str(path)
    try:
        with importing_from(path.parent):
            sys.modules[module.__name__] = module
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise CannotGrade(explain_bug(error, (path.parent,))) from error
    checks = {name: value for name, value in vars(module).items() if isinstance(value, Check)}
    refuse_namesakes(path, lambda function: any("check" in ast.unparse(each) for each in function.decorator_list))
    return checks


def refuse_namesakes(path: Path, is_test: Callable[[ast.FunctionDef], bool]) -> None:
    """A test that was copied and not renamed would silently replace the first one."""
    tree = ast.parse(read_source(path))
    for body in (tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))):
        lines: dict[str, int] = {}
        for node in body:
            if isinstance(node, ast.FunctionDef) and node.name in lines:
                problem = f"line {lines[node.name]} already has a test '{node.name}'. Rename one."
                raise CannotGrade(f"{path}, line {node.lineno}: {problem}")
            if isinstance(node, ast.FunctionDef) and is_test(node):
                lines[node.name] = node.lineno


def explain_bug(error: BaseException, folders: tuple[Path, ...]) -> str:
    """An exception in an assignment's code: the author's own line where there is one, and a hint for a misspelling."""
    frames = list(traceback.walk_tb(error.__traceback__))
    places = [(Path(frame.f_code.co_filename), line) for frame, line in frames]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places.append((Path(error.filename), error.lineno or 1))
        text = str(error.msg)
    own = [(file, line) for file, line in places if file.parent in folders or shared_folder_holding(file, folders)]
    file, line = (own or places)[-1]
    if isinstance(error, ImportError):
        text = text.partition(" (")[0]  # without the path of the module
    hint = _hint(error, text, frames[-1][0], file.parent)
    sentences = ". ".join(filter(None, [f"{type(error).__name__}: {text}".rstrip(": ." if hint else ""), hint]))
    return f"{file.parent.name}/{file.name}, line {line}: {sentences}"


def _hint(error: BaseException, text: str, frame: FrameType, folder: Path) -> str:
    from grader import api

    match error:
        case NameError(name=str(name)) if name in dir(api):
            return f"Add `from grader.api import {name}`."
        case NameError(name=str(name)):
            return suggestion(name, {*frame.f_globals, *frame.f_locals, *dir(api)}, listing=False)
        case AttributeError(name=str(name)):
            return suggestion(name, (each for each in dir(error.obj) if each[0] != "_"), listing=False)
        case TypeError() if text.startswith("check() "):
            return _USAGE
        case ModuleNotFoundError(name="rlgrade"):
            return "Import from grader.api."
        case ModuleNotFoundError(name=str(name)) if (folder / f"{name}.py").is_file() or shared_folder(name, folder):
            return "Import it at the top of the file."
        case ModuleNotFoundError(name=str(name)):
            return suggestion(name, _importable_from(folder), listing=False)
        case ImportError(name=str(name)) if name in sys.modules and (folder / f"{name}.py").is_file():
            return f"The grader already has a module '{name}'. Rename your {name}.py."
        case ImportError(name=str(name)) if name in sys.modules and "'" in text:
            return suggestion(text.split("'")[1], dir(sys.modules[name]), listing=False)
        case AssertionError() if Path(frame.f_code.co_filename).parent == folder:
            return "To fail the student, raise `Wrong`. Any other exception counts as a bug in the check."
    return ""


def _importable_from(folder: Path) -> list[str]:
    names = ["grader.api", *(file.stem for file in folder.glob("*.py"))]
    for shared in shared_folders_around([folder]):
        names += [shared.name, *(f"{shared.name}.{file.stem}" for file in shared.glob("*.py"))]
    return names

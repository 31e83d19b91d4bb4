"""Finds the checks in an assignment's checks.py."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.util import decode_source
from pathlib import Path
from types import FrameType, ModuleType

from grader.assignment.check_decorator import USAGE, Check, Collection, code_of, collecting, outer_values
from grader.assignment.options import Declarations, declared_in
from grader.assignment.shared import SharedFinder, shared_folder, shared_folder_holding, shared_folders_around
from grader.errors import CannotGrade
from grader.text import suggestion


@dataclass(frozen=True)
class TestFile:
    """What one file of tests offers."""

    __test__ = False  # not for pytest to collect

    checks: dict[str, Check]
    declarations: Declarations


@contextmanager
def importing_from(folder: Path) -> Iterator[Callable[[], dict[str, ModuleType]]]:
    """Lets an assignment's files import each other and shared folders, and forgets them afterwards.

    Another assignment may use the same names. And a function whose module is forgotten travels to the worker by value,
    which it must, since the worker cannot read the folder. Yields a function that gives the modules imported so far.
    """
    before = set(sys.modules)
    shared = SharedFinder(folder)

    def is_own(name: str) -> bool:
        file = str(vars(sys.modules[name]).get("__file__") or "") if sys.modules[name] else ""
        package = name.partition(".")[0]
        return package in shared.found or file.startswith(str(folder / package)) or Path(file).parent == folder

    def own_modules() -> dict[str, ModuleType]:
        return {name: sys.modules[name] for name in list(sys.modules) if name not in before and is_own(name)}

    sys.path.insert(0, str(folder))
    sys.meta_path.append(shared)
    try:
        yield own_modules
    finally:
        sys.path.remove(str(folder))
        sys.meta_path.remove(shared)
        for name in own_modules():
            del sys.modules[name]


def read_source(path: Path) -> str:
    """The text of a Python file. Python's own message for a wrong encoding names neither the file nor the cure."""
    with suppress(SyntaxError, UnicodeError):
        if "\0" not in (text := decode_source(path.read_bytes())):
            return text
    raise CannotGrade(f"{path} is not UTF-8 text. Save it as UTF-8.")


def load_checks(path: Path) -> TestFile:
    source = read_source(path)
    module = ModuleType(f"rlgrade_{path.stem}")
    module.__file__ = str(path)
    collection = Collection(vars(module))
    token = collecting.set(collection)
    try:
        with importing_from(path.parent) as own_modules:
            sys.modules[module.__name__] = module
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
            modules = own_modules()
    except (Exception, SystemExit) as error:
        raise CannotGrade(explain_bug(error, (path.parent,))) from error
    finally:
        collecting.reset(token)
    _refuse_lost_checks(path, collection)
    _refuse_loop_variables(path, collection)
    return TestFile(_checks_among(collection, path), declared_in(modules.values()))


def _checks_among(collection: Collection, path: Path) -> dict[str, Check]:
    checks: dict[str, Check] = {}
    seen: dict[str, Check] = {}
    for variable, made in collection.namespace.items():
        if isinstance(made, Check):
            name = made.name or variable
            if seen.setdefault(name, made) is not made:
                raise _namesake(path, name, seen[name].line, made.line)
            has_variable = not (made.name and made in collection.made)
            checks |= replace(made, source=path, defined_as=variable if has_variable else "").tests(name)
    return checks


def _refuse_lost_checks(path: Path, collection: Collection) -> None:
    """A test that was copied and not renamed, or made in a loop, would silently replace the first one."""
    reachable = {value for value in collection.namespace.values() if isinstance(value, Check)}
    first_of: dict[str, Check] = {}
    for made in collection.made:
        code = code_of(made)
        if code and not made.name:
            first = first_of.setdefault(code.co_name, made)
            if first is not made and first not in reachable:
                raise _namesake(path, code.co_name, first.line, made.line)


def _namesake(path: Path, name: str, first_line: int | None, line: int | None) -> CannotGrade:
    if first_line == line:
        advice = "Give each its own, as in `@check(name=f'size_{size}')`."
        return CannotGrade(f"{path}, line {line}: this makes several tests with the name '{name}'. {advice}")
    if not (first_line and line):
        return CannotGrade(f"{path}: it imports a test '{name}', and makes another. Rename one.")
    return CannotGrade(f"{path}, line {line}: line {first_line} already has a test '{name}'. Rename one.")


def _refuse_loop_variables(path: Path, collection: Collection) -> None:
    """Checks run after the loop that made them has ended, so each would test the last case."""
    for made, values_then in collection.made.items():
        values_now = outer_values(made) if values_then else {}
        for variable, value in values_then.items():
            if values_now.get(variable) is not value:
                problem = f"'{variable}' changes after the test '{made.name}' is made"
                advice = f"To keep its value, give the function the argument `{variable}={variable}`."
                raise CannotGrade(f"{path}, line {made.line}: {problem}. {advice}")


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
            return USAGE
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

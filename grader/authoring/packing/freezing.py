"""An assignment as a few folders of all that grading needs. Built by allow-list: no solution and no example."""

import ast
import functools
import itertools
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.assignment import calculators
from grader.assignment.catalogue import SPEC_FILE, files_in
from grader.assignment.loading import Assignment, TestCase, pytest_files_in
from grader.assignment.shared import shared_files_imported, shared_folder_holding
from grader.assignment.spec import Spec
from grader.authoring.packing.options_read import options_read_by
from grader.authoring.packing.pruning import Wanted, names_taken_from, names_used, prune
from grader.errors import CannotGrade
from grader.settings_file import plain_key
from grader.submission.files import is_litter, is_python, neighbours_used
from grader.submission.wanted import other_files, template_files

_NEVER_FOR_STUDENTS = ("solution.py", "solution.ipynb", "accepted", "wrong")
_OPTIONS_OF_THRESHOLDS = ("threshold", "evaluation_episodes", "pretrained")  # all others are settled in a recording


@dataclass(frozen=True)
class Frozen:
    name: str
    edition: str | None
    spec: Spec
    sources: dict[str, bytes]  # the tests, and the files that they import or name, by their paths in `files`
    bases: tuple[str, ...] = ()  # the folders that hold the tests which it inherits, the nearest first

    @property
    def reference(self) -> str:
        """What `find_assignment` takes, relative to where `files` are written."""
        return self.name + (f"@{self.edition}" if self.edition else "")

    def files(self) -> dict[str, bytes]:
        folders = self.name, *self.bases
        tables: dict[str, dict[str, Any]] = {folder: {} for folder in folders}
        tables[self.name] = msgspec.to_builtins(self.spec) | ({"editions": {self.edition: {}}} if self.edition else {})
        for folder, base in itertools.pairwise(folders):
            tables[folder]["extends"] = f"../{base}"
        return self.sources | {f"{folder}/{SPEC_FILE}": msgspec.toml.encode(table) for folder, table in tables.items()}


@dataclass(frozen=True)
class _Source:
    content: bytes
    folder: Path  # that of the tests which need it


def freeze(assignment: Assignment) -> Frozen:
    return _frozen(assignment, _spec_for(assignment, list(assignment.tests.values())), all_sources(assignment))


def freeze_public(assignment: Assignment) -> Frozen:
    """Without the hidden tests, their names, or any code, data or option that only they use."""
    public = [assignment.tests[name] for name in assignment.public_tests]
    sources = _public_sources(assignment, public)
    spec = replace(_spec_without_others(assignment, public), options=_public_options(assignment, sources))
    return _frozen(assignment, spec, sources)


def freeze_recorded(assignment: Assignment, families: Collection[str], files: Mapping[str, bytes]) -> Frozen:
    """With `files` in place of all the tests' own. They hold the tests of those `families`."""
    kept = [case for case in assignment.tests.values() if case.family in families]
    public = (assignment.tests[name].family for name in assignment.public_tests)
    options = assignment.spec.options
    spec = replace(
        _spec_without_others(assignment, kept),
        options={key: value for key, value in options.items() if plain_key(key) in _OPTIONS_OF_THRESHOLDS},
        is_recorded=True,
        shares_process=False,  # a recorded test takes over the process's generators
        unrecorded_tests=tuple(dict.fromkeys(family for family in public if family not in families)),
    )
    folder = assignment.folder
    return _frozen(assignment, spec, {folder / name: _Source(content, folder) for name, content in files.items()})


def _spec_without_others(assignment: Assignment, kept: list[TestCase]) -> Spec:
    spec, names = _spec_for(assignment, kept), [case.name for case in kept]
    scoring = spec.scoring
    if scoring.expression:
        the_rest = f"avg({', '.join(map(repr, names))})"
        tree = calculators.parse(scoring.expression)
        formula = calculators.formula_of(tree, lambda test: repr(test) if test in names else the_rest)
        scoring = replace(scoring, expression=formula)
    elif not any(case.settings.weight for case in kept):
        scoring = replace(scoring, calculator="uniform")
    return replace(spec, scoring=scoring, withheld_tests=len(assignment.tests) - len(assignment.public_tests))


def _frozen(assignment: Assignment, spec: Spec, sources: dict[Path, _Source]) -> Frozen:
    name = assignment.folder.name
    bases = [folder for folder in assignment.folders[1:] if any(each.folder == folder for each in sources.values())]
    base_names = {folder: f"{name}-base{number}" for number, folder in enumerate(bases, start=1)}
    files: dict[str, bytes] = {}
    for path, source in sources.items():
        if path.is_relative_to(source.folder):
            place = Path(base_names.get(source.folder, name), path.relative_to(source.folder))
        else:
            shared = shared_folder_holding(path, [source.folder])
            assert shared
            place = path.relative_to(shared.parent)
        if files.setdefault(place.as_posix(), source.content) != source.content:
            raise CannotGrade(f"{path} has a namesake in another shared folder that the tests import. Rename one.")
    files |= assignment.offered.sources  # whole, even where the tests use only a part
    spec = replace(spec, stand_ins=assignment.offered.folders)  # where it goes, nothing is bundled
    # With these, the solution is chosen among a student's files by the same rule as here.
    files |= {f"{name}/{file}": content for file, content in template_files(assignment).items()}
    spec = replace(spec, other_files=other_files(assignment))
    return Frozen(name, assignment.edition, spec, files, tuple(base_names.values()))


def _spec_for(assignment: Assignment, cases: list[TestCase]) -> Spec:
    names = {case.name for case in cases}
    tests = {}
    for case in cases:
        # A prerequisite that is left out may yet pass, so the condition goes with it.
        has_prerequisites = names >= set(case.settings.requires_any)
        tests[case.family] = case.settings if has_prerequisites else replace(case.settings, requires_any=())
    return replace(assignment.spec, tests=tests)


def _public_options(assignment: Assignment, sources: dict[Path, _Source]) -> dict[str, Any]:
    options = assignment.spec.options
    named = {option.name for option in assignment.declarations.imported}
    for tree in _trees(sources):
        named.update(str(node.value) for node in ast.walk(tree) if isinstance(node, ast.Constant))
    used = set(map(plain_key, named))
    if not used >= set(map(plain_key, options)):
        used.update(map(plain_key, options_read_by(assignment, assignment.public_tests)))
    return {key: value for key, value in options.items() if plain_key(key) in used}


def all_sources(assignment: Assignment) -> dict[Path, _Source]:
    return _gather(list(assignment.tests.values()), lambda path, others: path.read_bytes())


def _public_sources(assignment: Assignment, public: list[TestCase]) -> dict[Path, _Source]:
    """Each Python file is cut down to what the public tests reach."""
    everything = all_sources(assignment)
    hidden = [case for case in assignment.tests.values() if case.settings.hidden]

    def pruned(path: Path, others: Mapping[Path, _Source]) -> bytes:
        if not is_python(path.name):
            return path.read_bytes()
        for_public, for_hidden = _wanted_by(public, path), _wanted_by(hidden, path)
        _refuse_mixed(path, for_public, for_hidden)
        for_pytest = path.name == "conftest.py" or path in pytest_files_in(path.parent)
        if not any(case.check.source == path for case in assignment.tests.values()):
            imported_checks = {case.check.defined_as for case in public if not case.check.line}  # perhaps by `*`
            for_public = Wanted(_taken_from(path, others) | imported_checks)
            for_hidden = Wanted(_taken_from(path, everything))
        return prune(path.read_bytes(), for_public, for_hidden, for_pytest)

    return _gather(public, pruned, forbidden=_NEVER_FOR_STUDENTS)


def _wanted_by(cases: list[TestCase], path: Path) -> Wanted:
    checks = [case.check for case in cases if case.check.source == path]
    names = {check.defined_as for check in checks if check.defined_as}
    return Wanted(names, {check.line for check in checks if check.line})


def _taken_from(path: Path, sources: Mapping[Path, _Source]) -> set[str]:
    """What the other files need of a file that holds no tests."""
    users = _trees({other: source for other, source in sources.items() if other != path})
    if path.name == "conftest.py":
        return set().union(*map(names_used, users))
    return names_taken_from(path.parent.name if path.stem == "__init__" else path.stem, users)


def _refuse_mixed(path: Path, public: Wanted, hidden: Wanted) -> None:
    """Otherwise the hidden cases would go out with the public ones."""
    for name in set(public.names) & set(hidden.names):
        raise CannotGrade(f"{path}: {name} has both public and hidden cases. Give the hidden ones a function.")
    for line in set(public.lines) & set(hidden.lines):
        raise CannotGrade(f"{path}, line {line} makes both public and hidden tests. Make the hidden ones apart.")


def _gather(
    cases: list[TestCase], read: Callable[[Path, Mapping[Path, _Source]], bytes], forbidden: Collection[str] = ()
) -> dict[Path, _Source]:
    """The files of these tests, and all that they use. `read` gives a file's content, knowing the other files."""
    folder_of = {case.check.source: case.check.source.parent for case in cases}
    for folder in list(folder_of.values()):
        folder_of |= dict.fromkeys(files_in(folder, "conftest.py"), folder)
    sources: dict[Path, _Source] = {}
    # Each file that is kept may need more files, or more of them. Go round until nothing changes.
    while True:
        before = dict(sources)
        for path, folder in list(folder_of.items()):
            others = {other: each for other, each in sources.items() if other != path}
            sources[path] = _Source(read(path, others), folder)
            for used in _files_used(path, sources[path], forbidden):
                folder_of.setdefault(used, folder)
        if sources == before:
            return sources


def _files_used(path: Path, source: _Source, forbidden: Collection[str]) -> Iterator[Path]:
    if not is_python(path.name):
        return
    for used in [*neighbours_used(path, source.content), *shared_files_imported(path, source.content, source.folder)]:
        if used.name.lower() in forbidden:
            raise CannotGrade(f"{path}: a public test uses {used.name}, which students must not get.")
        inside = [used] if used.is_file() else sorted(used.rglob("*"))
        yield from (file for file in inside if file.is_file() and _is_needed(file))


def _is_needed(path: Path) -> bool:
    return path.name != SPEC_FILE and not is_litter(path.name) and not is_litter(path.parent.name)


def _trees(sources: Mapping[Path, _Source]) -> list[ast.Module]:
    return [_parsed(source.content) for path, source in sources.items() if is_python(path.name)]


@functools.lru_cache(maxsize=256)
def _parsed(content: bytes) -> ast.Module:
    return ast.parse(content)

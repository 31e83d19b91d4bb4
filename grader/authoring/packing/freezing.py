"""An assignment as one flat folder of all that grading needs. Built by allow-list: no solution and no example."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.assignment import calculators
from grader.assignment.catalogue import SPEC_FILE, files_in
from grader.assignment.loading import Assignment, TestCase
from grader.assignment.shared import shared_files_imported, shared_folder_holding
from grader.assignment.spec import Spec
from grader.authoring.packing.pruning import names_used, prune
from grader.errors import CannotGrade
from grader.own_code import code_files
from grader.submission.files import is_litter, is_python, neighbours_used

_NEVER_FOR_STUDENTS = ("solution.py", "accepted", "wrong")


@dataclass(frozen=True)
class Frozen:
    name: str
    edition: str | None
    spec: Spec
    sources: dict[str, bytes]  # the tests, and the files that they import or name, by their paths in `files`

    @property
    def reference(self) -> str:
        """What `find_assignment` takes, relative to where `files` are written."""
        return self.name + (f"@{self.edition}" if self.edition else "")

    def files(self) -> dict[str, bytes]:
        table = msgspec.to_builtins(self.spec) | ({"editions": {self.edition: {}}} if self.edition else {})
        return self.sources | {f"{self.name}/{SPEC_FILE}": msgspec.toml.encode(table)}


def freeze(assignment: Assignment) -> Frozen:
    cases = list(assignment.tests.values())
    return Frozen(assignment.folder.name, assignment.edition, _spec_for(assignment, cases), _sources(assignment, None))


def freeze_public(assignment: Assignment) -> Frozen:
    """Without the hidden tests, their names, or any code, data or option that only they use."""
    public = [assignment.tests[name] for name in assignment.public_tests]
    if not public:
        raise CannotGrade(f"All tests of {assignment.name} are hidden, so students would have nothing to check.")
    sources = _sources(assignment, public)
    spec = _spec_for(assignment, public)
    used = _names_in(sources) | _options_that_we_read()
    scoring = spec.scoring
    if scoring.expression:
        the_rest = f"avg({', '.join(map(repr, assignment.public_tests))})"
        tree = calculators.parse(scoring.expression)
        formula = calculators.formula_of(tree, lambda test: repr(test) if test in assignment.public_tests else the_rest)
        scoring = replace(scoring, expression=formula)
    spec = replace(
        spec,
        scoring=scoring,
        options={key: value for key, value in spec.options.items() if key in used},
        withheld_tests=len(assignment.tests) - len(public),
    )
    return Frozen(assignment.folder.name, assignment.edition, spec, sources)


def _options_that_we_read() -> set[str]:
    """A check may leave its options to one of the grader's own audits."""
    return set(re.findall(r'\boptions(?:\[|\.get\()"(\w+)"', b"".join(code_files().values()).decode()))


def _spec_for(assignment: Assignment, cases: list[TestCase]) -> Spec:
    names = {case.name for case in cases}
    tests = {
        # A prerequisite that is left out may yet pass, so the condition goes with it.
        case.family: case.settings
        if names >= set(case.settings.requires_any)
        else replace(case.settings, requires_any=())
        for case in cases
    }
    return replace(assignment.spec, tests=tests)


def _sources(assignment: Assignment, public: list[TestCase] | None) -> dict[str, bytes]:
    """With `public`, each Python file is cut down to what those tests reach."""
    cases = assignment.tests.values() if public is None else public
    test_files = list(dict.fromkeys(case.check.source for case in cases))
    paths = test_files + [
        path for folder in {each.parent for each in test_files} for path in files_in(folder, "conftest.py")
    ]
    users = {path: path.parent for path in paths}  # each file, with the assignment's folder whose tests need it
    contents: dict[Path, bytes] = {}
    # Each file that is kept may need more files, or more of them. Go round until nothing changes.
    while contents != (contents := {path: _content(assignment, path, public, contents) for path in users}):
        for user in filter(lambda path: is_python(path.name), contents):
            shared = shared_files_imported(user, contents[user], users[user])
            for used in [*neighbours_used(user, contents[user]), *shared]:
                if public is not None and used.name.lower() in _NEVER_FOR_STUDENTS:
                    raise CannotGrade(f"{user}: a public test uses {used.name}, which students must not get.")
                inside = [used] if used.is_file() else sorted(used.rglob("*"))
                for path in inside:
                    if path.is_file() and _is_needed(path):
                        users.setdefault(path, users[user])

    sources: dict[str, bytes] = {}
    for path, content in contents.items():
        if path.is_relative_to(users[path]):
            depth, name = assignment.folders.index(users[path]), path.relative_to(users[path]).as_posix()
            if depth and path in test_files and name.lower().startswith("checks"):
                name = f"checks-{len(assignment.folders) - depth}{name[6:]}"  # sorts before the extending one's
            name = f"{assignment.folder.name}/{name}"
        else:
            folder = shared_folder_holding(path, [users[path]])
            assert folder
            name = path.relative_to(folder.parent).as_posix()
        if sources.setdefault(name, content) != content:
            raise CannotGrade(f"{path} has a namesake in an assignment that extends it. Rename one.")
    return sources


def _is_needed(path: Path) -> bool:
    return path.name != SPEC_FILE and not is_litter(path.name) and not is_litter(path.parent.name)


def _content(assignment: Assignment, path: Path, public: list[TestCase] | None, kept: dict[Path, bytes]) -> bytes:
    if public is None or not is_python(path.name):
        return path.read_bytes()
    here = [case for case in assignment.tests.values() if case.check.source == path]
    needed = {case.check.defined_as for case in here if case in public}
    hidden = {case.check.defined_as for case in here if case not in public}
    if both := needed & hidden:
        raise CannotGrade(f"{path}: {both.pop()} has both public and hidden cases. Give the hidden ones a function.")
    if not here:
        needed = _names_in({other: text for other, text in kept.items() if other != path})
    return prune(path.read_bytes(), needed, hidden)


def _names_in(sources: Mapping[Any, bytes]) -> set[str]:
    return {name for path, text in sources.items() if is_python(str(path)) for name in names_used(ast.parse(text))}

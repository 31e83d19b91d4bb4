"""Finds the names in an assignment that change nothing, which are most likely misspelt."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

import reference
from grader.assignment.loading import Assignment
from grader.assignment.variants import settings_of_variants
from grader.authoring.packing.freezing import all_sources
from grader.authoring.packing.options_read import options_read_by
from grader.settings_file import plain_key
from grader.submission.files import is_python
from grader.text import suggestion
from reference.changes import OPTIONAL_MEMBERS

_CHANGES = ("learning_with", "acting_with")
_REFERENCE = Path(reference.__file__).parent


def idle_names(assignment: Assignment) -> Iterator[str]:
    sources = all_sources(assignment)
    trees = {path: ast.parse(source.content) for path, source in sources.items() if is_python(path.name)}
    yield from _unread_options(assignment, trees.values())
    yield from _unknown_members(trees)


def _unread_options(assignment: Assignment, trees: Iterable[ast.Module]) -> Iterator[str]:
    """A name in quotes may be read on a path that the solution does not take. Any other is looked for in a run."""
    quoted = {node.value for node in _nodes(trees) if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    known = {
        plain_key(name) for name in (*quoted, *assignment.declarations.by_name(), *settings_of_variants(assignment))
    }
    if unread := [key for key in assignment.spec.options if plain_key(key) not in known]:
        asked = options_read_by(assignment, tuple(assignment.tests))
        unset = asked - assignment.spec.options.keys()
        for key in unread:
            if key not in asked:
                yield f"No check reads 'options.{key}'. {suggestion(key, unset, listing=False) or 'Take it out.'}"


def _unknown_members(trees: dict[Path, ast.Module]) -> Iterator[str]:
    """A mistake may be meant for any of the assignment's learners, so only a name that none of them has is refused."""
    named = [
        (path, keyword.arg, keyword.lineno)
        for path, tree in trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in _CHANGES
        for keyword in node.keywords
        if keyword.arg
    ]
    if not named:
        return
    ready_made = _REFERENCE.glob("*.py") if _imports_reference(trees.values()) else [_REFERENCE / "behaviour.py"]
    known = {*OPTIONAL_MEMBERS, *_members([*trees.values(), *(ast.parse(path.read_bytes()) for path in ready_made)])}
    for path, name, line in named:
        if name not in known:
            hint = suggestion(name, known, listing=False)
            yield f"{path.name}, line {line}: no learner or behaviour has '{name}'. {hint}".strip()


def _imports_reference(trees: Iterable[ast.Module]) -> bool:
    return any(
        isinstance(node, ast.Import | ast.ImportFrom) and "reference" in ast.unparse(node) for node in _nodes(trees)
    )


def _members(trees: Iterable[ast.Module]) -> Iterator[str]:
    for node in _nodes(trees):
        if isinstance(node, ast.Attribute):
            yield node.attr
        for statement in node.body if isinstance(node, ast.ClassDef) else ():
            if isinstance(statement, ast.FunctionDef):
                yield statement.name
            else:
                yield from (each.id for each in ast.walk(statement) if isinstance(each, ast.Name))


def _nodes(trees: Iterable[ast.Module]) -> Iterator[ast.AST]:
    return (node for tree in trees for node in ast.walk(tree))

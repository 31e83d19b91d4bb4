"""Tells a template, or a file in which nothing is written yet, from real work."""

import ast
from collections.abc import Sequence
from enum import IntEnum

from grader.submission.outline import Function, Outline, does_nothing, fingerprint


class Progress(IntEnum):
    TEMPLATE = 0  # at most signed or reformatted
    UNFINISHED = 1  # changed, but what is graded is still the template's, or a stub
    WORK = 2


def progress_of(outline: Outline, entries: Sequence[str], templates: Sequence[Outline]) -> Progress:
    if not outline.complete:
        return Progress.WORK
    given = {name: part for template in templates for name, part in _parts(template).items()}
    parts = _parts(outline)
    # Where the template gives the entry whole, the work lies in its other functions.
    to_write = set(entries) | names_to_write(templates)
    if not any(_is_stub(part) for name, part in parts.items() if name.partition(".")[0] in entries):
        to_write |= {name.partition(".")[0] for name, part in given.items() if isinstance(part, Function)}
    for name, part in parts.items():
        unchanged = name in given and fingerprint([part]) == fingerprint([given[name]])
        if name.partition(".")[0] in to_write and not unchanged and not _is_stub(part):
            return Progress.WORK
    if any(_substance(outline, each, entries) == _substance(each, each, entries) for each in templates):
        return Progress.TEMPLATE
    return Progress.UNFINISHED


def names_to_write(templates: Sequence[Outline]) -> set[str]:
    """The functions and classes that a template leaves as stubs."""
    parts = (pair for template in templates for pair in _parts(template).items())
    return {name.partition(".")[0] for name, part in parts if _is_stub(part)}


def accepts_the_call(statement: ast.stmt, model: ast.stmt) -> bool:
    """False only if both are plain functions, and a call that suits the template's cannot suit this one."""
    if not isinstance(statement, Function) or not isinstance(model, Function) or statement.decorator_list:
        return True
    fewest, most = _argument_counts(statement)
    model_fewest, model_most = _argument_counts(model)
    return fewest <= model_most and model_fewest <= most


def _argument_counts(function: Function) -> tuple[int, float]:
    arguments = function.args
    positional = len(arguments.posonlyargs) + len(arguments.args)
    unlimited = arguments.vararg or arguments.kwarg
    return positional - len(arguments.defaults), float("inf") if unlimited else positional + len(arguments.kwonlyargs)


def _substance(outline: Outline, template: Outline, entries: Sequence[str]) -> str:
    """A fingerprint that a signature or tidied imports do not change."""
    defined = {name for name, bindings in template.bindings.items() if not bindings[-1].imported} | set(entries)

    def matters(statement: ast.stmt) -> bool:
        match statement:
            case ast.Import():
                return False
            case ast.ImportFrom(names=aliases):
                return any((alias.asname or alias.name) in defined | {"*"} for alias in aliases)
            case ast.Assign([ast.Name(name)], ast.Constant() | ast.List() | ast.Tuple()):
                return name in defined
            case ast.Expr(ast.Call(ast.Name("print"))):
                return False
        return True

    return fingerprint(filter(matters, outline.statements))


def _parts(outline: Outline) -> dict[str, ast.stmt]:
    """The last definition of each top-level name. A class that has methods is split into them, as `Class.method`."""
    parts: dict[str, ast.stmt] = {}
    for name, bindings in outline.bindings.items():
        statement = bindings[-1].statement
        members = statement.body if isinstance(statement, ast.ClassDef) else []
        methods = {f"{name}.{member.name}": member for member in members if isinstance(member, Function)}
        parts.update(methods if methods else [(name, statement)])
    return parts


def _is_stub(part: ast.stmt) -> bool:
    """A function that is empty, always raises NotImplementedError, or leaves `...` as a variable's only value."""
    if not isinstance(part, Function):
        return False
    if all(map(does_nothing, part.body)):
        return True
    nodes = list(ast.walk(part))
    returns = [node.lineno for node in nodes if isinstance(node, ast.Return)]
    for statement in part.body:
        match statement:
            case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
                return all(line > statement.lineno for line in returns)
    stored = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    loaded = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    blanks = []
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], ast.Constant(value)) if value is Ellipsis:
                blanks.append(name)
    return any(name in loaded and blanks.count(name) == stored.count(name) for name in set(blanks))

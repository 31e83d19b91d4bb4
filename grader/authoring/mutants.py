"""Small changes to a solution, each of the kind that a student might make by mistake."""

import ast
import copy
import difflib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

_OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_NAMES = {"argmax": "argmin", "max": "min", "zeros": "ones", "mean": "sum", "any": "all", "float": "int"}
_NAMES |= {second: first for first, second in _NAMES.items()} | {"reversed": "list"}


@dataclass(frozen=True)
class Mutant:
    line: int
    source: str
    diff: str


def mutants_of(solution: str, template: str) -> list[Mutant]:
    """Changes one thing at a time, inside the functions that students have to write."""
    given = {ast.dump(node) for node in _functions(ast.parse(template))}
    lines = solution.encode().splitlines(keepends=True)
    starts = [0, 0, *(sum(map(len, lines[: number + 1])) for number in range(len(lines)))]
    found = {}
    for function in _functions(ast.parse(solution)):
        for node, changed in () if ast.dump(function) in given else _changes_in(function):
            assert node.end_lineno and node.end_col_offset
            start, end = starts[node.lineno] + node.col_offset, starts[node.end_lineno] + node.end_col_offset
            source = _spliced(solution.encode()[:start].decode(), changed, solution.encode()[end:].decode())
            diff = difflib.unified_diff(solution.splitlines(), source.splitlines(), n=0, lineterm="")
            found[source] = Mutant(node.lineno, source, "\n".join(list(diff)[3:]))
    return sorted(found.values(), key=lambda mutant: mutant.line)


def _spliced(before: str, changed: ast.AST, after: str) -> str:
    """With brackets only where they matter."""
    bare, bracketed = (before + form.format(ast.unparse(changed)) + after for form in ("{}", "({})"))
    if not isinstance(changed, ast.expr):
        return bare
    with suppress(SyntaxError):
        if ast.dump(ast.parse(bare)) == ast.dump(ast.parse(bracketed)):
            return bare
    return bracketed


def _functions(tree: ast.Module) -> Iterator[ast.FunctionDef]:
    for node in tree.body:
        members = node.body if isinstance(node, ast.ClassDef) else [node]
        yield from (member for member in members if isinstance(member, ast.FunctionDef))


def _changes_in(function: ast.FunctionDef) -> Iterator[tuple[ast.expr | ast.stmt, ast.AST]]:
    waiting: list[ast.AST] = list(function.body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.expr | ast.stmt):
            yield from ((node, changed) for changed in _changes(node))
        if isinstance(node, ast.If | ast.IfExp | ast.While):
            yield node.test, ast.UnaryOp(ast.Not(), node.test)
        annotation = getattr(node, "annotation", None)
        if not isinstance(node, ast.JoinedStr):
            waiting += [child for child in ast.iter_child_nodes(node) if child is not annotation]


def _changes(node: ast.expr | ast.stmt) -> Iterator[ast.AST]:
    def changed(**fields: object) -> ast.AST:
        twin = copy.copy(node)
        vars(twin).update(fields)
        return twin

    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (changed(op=other()) for other in _OPERATORS.get(type(node.op), []))
    match node:
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.BoolOp(_, values):
            yield from values
        case ast.IfExp(_, body, otherwise):
            yield from (body, otherwise)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Compare(_, [operator], _):
            yield from (changed(ops=[other()]) for other in _OPERATORS.get(type(operator), []))
        case ast.AugAssign(target, _, value):
            yield from (ast.Assign([target], value, lineno=0), ast.Pass())
        case ast.Expr(ast.Call()) | ast.Assign([ast.Subscript() | ast.Attribute()]) | ast.Break() | ast.Continue():
            yield ast.Pass()
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.parse(repr(value + step), mode="eval").body for step in (1, -1))
        case ast.Attribute(ast.Name("args"), _, ast.Load()):
            yield from (ast.Constant(value) for value in (0, 0.1, 1, 10))
            yield ast.BinOp(node, ast.Sub(), ast.Constant(1))
            yield ast.BinOp(node, ast.Mult(), ast.Constant(1.25))
        case ast.Attribute(_, name, ast.Load()) if name in _NAMES:
            yield changed(attr=_NAMES[name])
        case ast.Name(name, ast.Load()) if name in _NAMES:
            yield changed(id=_NAMES[name])

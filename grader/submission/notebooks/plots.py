"""Takes the drawing out of functions. It changes no result, and loading Matplotlib takes longer than most tests."""

import ast
from collections.abc import Iterator

from grader.slicing.usage import Definition, Function, imported_name, root, usage_of

_DRAWING_MODULES = "matplotlib", "mpl_toolkits", "seaborn", "plotly", "IPython"
_PROGRESS_BARS = "tqdm", "tqdm_notebook"


def remove_drawing(statements: list[ast.stmt]) -> None:
    """A function keeps all of its drawing if anything else depends on some of it, as `return q, figure` does."""
    top = list(_statements_in(statements))
    imported = {name for statement in top for name in _drawing_imports(statement)}
    own_code = {statement.name for statement in top if isinstance(statement, Definition)}
    for statement in top:
        for member in statement.body if isinstance(statement, ast.ClassDef) else [statement]:
            if isinstance(member, Function):
                _remove_from(member, imported - own_code, own_code)


def remove_progress_bars(statements: list[ast.stmt]) -> None:
    """From top-level loops, since a line of such a loop may be all that is run of it."""
    for statement in _statements_in(statements):
        match statement:
            case ast.For(iter=ast.Call(ast.Name(bar) | ast.Attribute(_, bar), [items, *_])) if bar in _PROGRESS_BARS:
                statement.iter = items


def _remove_from(function: Function, imported: set[str], own_code: set[str]) -> None:
    inside = list(_statements_in(function.body))
    imports = {statement for statement in inside if _only_imports_drawing(statement)}
    drawing = (imported & usage_of(function).later_reads) | usage_of(*imports).binds
    if not drawing:
        return
    removed = imports
    for statement in inside:
        if _only_draws(statement, drawing, own_code):
            removed.add(statement)
            drawing |= usage_of(statement).binds
    uses = {node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id in drawing}
    if uses.difference(*map(ast.walk, removed)):
        return
    for node in ast.walk(function):
        for _, block in ast.iter_fields(node):
            if isinstance(block, list):
                block[:] = [ast.copy_location(ast.Pass(), each) if each in removed else each for each in block]


def _only_draws(statement: ast.stmt, drawing: set[str], own_code: set[str]) -> bool:
    if not isinstance(statement, ast.Expr | ast.Assign) or _first_name(statement.value) not in drawing:
        return False
    usage = usage_of(statement)
    calls_own_code = any(root(call.func) in own_code | {"self"} for call in usage.calls)
    return usage.changes <= drawing and not calls_own_code


def _first_name(expression: ast.AST) -> str:
    """`plt` of `plt.gca().grid()`."""
    while isinstance(expression, ast.Call | ast.Attribute | ast.Subscript):
        expression = expression.func if isinstance(expression, ast.Call) else expression.value
    return root(expression)


def _drawing_imports(statement: ast.stmt) -> list[str]:
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return []
    modules = ((getattr(statement, "module", None) or alias.name, alias) for alias in statement.names)
    return [imported_name(alias) for module, alias in modules if module.partition(".")[0] in _DRAWING_MODULES]


def _only_imports_drawing(statement: ast.stmt) -> bool:
    is_import = isinstance(statement, ast.Import | ast.ImportFrom)
    return is_import and len(_drawing_imports(statement)) == len(getattr(statement, "names", []))


def _statements_in(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """In order, with those nested in `if`, `for` and so on, but not those in functions and classes."""
    for statement in block:
        yield statement
        if not isinstance(statement, Definition):
            for field in ("body", "handlers", "orelse", "finalbody"):
                yield from _statements_in(getattr(statement, field, []))

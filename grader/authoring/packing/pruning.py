"""Takes hidden tests out of a source file, with everything that only they use."""

import ast
from collections.abc import Collection

_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef


def names_used(node: ast.AST) -> set[str]:
    """Arguments and texts count too, since that is how pytest asks for fixtures."""
    used = set()
    for each in ast.walk(node):
        match each:
            case ast.Name(name) | ast.arg(name) | ast.Attribute(_, name) | ast.alias(name) | ast.Constant(str(name)):
                used.add(name)
    return used


def prune(source: bytes, needed: Collection[str], hidden: Collection[str]) -> bytes:
    """Keeps the definitions that `needed` names reach. Comments go too, since they may speak of what is hidden."""
    tree = ast.parse(source)
    scopes: list[ast.Module | ast.ClassDef] = [tree, *(node for node in tree.body if isinstance(node, ast.ClassDef))]
    for scope in scopes:
        scope.body = [node for node in scope.body if not (isinstance(node, _FUNCTIONS) and node.name in hidden)]
        scope.body = scope.body or [ast.Pass()]
    body = tree.body[1:] if ast.get_docstring(tree) else tree.body
    statements = [part for node in body for part in _one_name_each(node)]
    wanted = set(needed)
    kept: list[ast.stmt] = []
    while more := [node for node in statements if node not in kept and _is_wanted(node, wanted)]:
        kept += more
        wanted.update(*map(names_used, more))
    tree.body = [node for node in statements if node in kept]
    return ast.unparse(tree).encode() + b"\n"


def _one_name_each(node: ast.stmt) -> list[ast.stmt]:
    """Otherwise a public name would bring along the hidden ones that are imported with it."""
    if isinstance(node, ast.ImportFrom):
        return [ast.ImportFrom(node.module, [alias], node.level) for alias in node.names]
    if isinstance(node, ast.Import):
        return [ast.Import([alias]) for alias in node.names]
    return [node]


def _is_wanted(node: ast.stmt, wanted: set[str]) -> bool:
    defined = _names_defined(node)
    runs_unasked = any(name.startswith(("pytest", "setup_", "teardown_")) for name in defined)
    autouse = isinstance(node, _FUNCTIONS) and any("autouse" in ast.unparse(each) for each in node.decorator_list)
    return not defined or runs_unasked or autouse or bool(defined & wanted)


def _names_defined(node: ast.stmt) -> set[str]:
    """Empty for a statement that is there for its effect."""
    match node:
        case ast.ClassDef(name):
            return {name, *(member.name for member in node.body if isinstance(member, _FUNCTIONS))}
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            return {name}
        case ast.ImportFrom("__future__") | ast.ImportFrom(_, [ast.alias("*")]):
            return set()
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return {alias.asname or alias.name.partition(".")[0] for alias in aliases}
        case ast.Assign(targets):
            return {_root(each) for target in targets for each in getattr(target, "elts", [target])}
        case ast.AnnAssign(target) | ast.AugAssign(target):
            return {_root(target)}
    return set()


def _root(target: ast.expr) -> str:
    """`CASES` of `CASES["a"].b`."""
    while isinstance(target, ast.Attribute | ast.Subscript | ast.Starred):
        target = target.value
    return getattr(target, "id", "")

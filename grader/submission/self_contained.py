"""Whether a solution keeps all its state in its own modules, so that importing them afresh leaves nothing behind.

It errs towards no, which costs only time. It is no guard against code that is written to get past it: see
"Tests that share a process" in docs/security.md.
"""

import ast

from grader.submission.choosing import Solution

# The modules that it may use. Importing another is harmless if only the script block uses it, as with plots.
_PLAIN_MODULES = {
    *("__future__", "abc", "argparse", "collections", "copy", "dataclasses", "enum", "itertools", "typing"),
    *("math", "numpy", "random", "statistics"),
}
# Names and attributes that reach other modules' state, numpy's settings, or files.
_FAR_REACHING = {
    *("builtins", "compile", "delattr", "eval", "exec", "getattr", "globals", "locals", "os", "setattr", "sys", "vars"),
    *("seterr", "seterrcall", "setbufsize", "set_printoptions", "set_bit_generator", "sctypeDict", "typecodes"),
    *("open", "dump", "tofile", "save", "savez", "savez_compressed", "savetxt", "memmap", "open_memmap", "FileType"),
}
_LOOKED_AT = {ast.Attribute, ast.ImportFrom, ast.Name, ast.Subscript}
_PLAIN_SPECIAL_NAMES = {"__doc__", "__file__", "__init__", "__name__"}


def is_self_contained(solution: Solution) -> bool:
    modules = solution.modules
    sources = [solution.source, *modules.helpers(solution.source)]
    outlines = [modules.outline(source) for source in sources]
    excerpt = solution.source.excerpt
    if not all(outline.complete for outline in outlines) or (excerpt and excerpt.written):
        return False
    allowed = _PLAIN_MODULES | {source.stem for source in sources}
    return all(_keeps_to_itself(outline.running_nodes, allowed) for outline in outlines)


def _keeps_to_itself(nodes: list[ast.AST], allowed: set[str]) -> bool:
    imported = _imported(nodes)
    foreign = {name for name, module in imported.items() if module not in allowed}
    if "*" in foreign:
        return False
    for node in nodes:
        if type(node) not in _LOOKED_AT:  # a match takes ten times as long
            continue
        match node:
            case ast.Name(name) if name in foreign or _reaches_far(name):
                return False
            case ast.ImportFrom(names=aliases) if any(_reaches_far(alias.name) for alias in aliases):
                return False
            case ast.Attribute(attr=name) if _reaches_far(name):
                return False
            case ast.Attribute(owner, name, ast.Load()) if name.startswith("_") and _root(owner) in imported:
                return False
            case ast.Attribute(owner, _, ast.Store() | ast.Del()) if getattr(owner, "id", None) != "self":
                return False
            case ast.Subscript(owner, _, ast.Store() | ast.Del()) if _root(owner) in imported:
                return False
    return True


def _imported(nodes: list[ast.AST]) -> dict[str, str]:
    """Each name that an import binds, with the top-level module that it comes from."""
    imported: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                module = (getattr(node, "module", None) or alias.name).partition(".")[0]
                name = alias.asname or alias.name.partition(".")[0]
                if name not in imported or imported[name] in _PLAIN_MODULES:  # of several, the least plain counts
                    imported[name] = module
    return imported


def _reaches_far(name: str) -> bool:
    return name in _FAR_REACHING or (name.startswith("__") and name.endswith("__") and name not in _PLAIN_SPECIAL_NAMES)


def _root(node: ast.expr) -> str | None:
    """`np` in `np.random.mtrand`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None

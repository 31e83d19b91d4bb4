"""Writes docs/api.md from the signatures and docstrings of the names in grader.api. Run it with `make docs`."""

import ast
import functools
import inspect
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).with_name("api.md")
_INTRODUCTION = """# API reference

A check imports all that it needs from `grader.api`:

```python
from grader.api import Call, check, expect_value
```

[authoring.md](authoring.md) shows how these names work together. `make docs` writes this page from their docstrings.
"""
# A name goes under the first heading that has a prefix of its module.
_SECTIONS = {
    "Audits": ("grader.audit", "reference"),
    "Writing a check": ("grader.assignment", "grader.errors", "grader.checks.test", "grader.checks.diagnosis"),
    "Kinds of check": ("grader.checks",),
    "The student's process, and environments": ("grader",),
}
_ORDER = ("Writing a check", "Kinds of check", "Audits", "The student's process, and environments")


class Entry(NamedTuple):
    name: str
    module: str
    node: ast.stmt
    docstring: str


def entries() -> list[Entry]:
    [block] = (node for node in _tree("grader.api").body if isinstance(node, ast.If))
    imports = [node for node in block.body if isinstance(node, ast.ImportFrom)]
    return [
        _find(str(node.module), alias.name)._replace(name=alias.asname or alias.name)
        for node in imports
        for alias in node.names
    ]


def page() -> str:
    sections: dict[str, list[Entry]] = {heading: [] for heading in _ORDER}
    for entry in sorted(entries(), key=lambda entry: entry.name.lower()):
        heading = next(heading for heading, prefixes in _SECTIONS.items() if entry.module.startswith(prefixes))
        sections[heading].append(entry)
    parts = [_INTRODUCTION]
    for heading, members in sections.items():
        parts += [f"## {heading}\n", *map(_describe, members)]
    return "\n".join(parts)


@functools.cache
def _source(module: str) -> str:
    spec = find_spec(module)
    assert spec and spec.origin
    return Path(spec.origin).read_text(encoding="utf-8")


@functools.cache
def _tree(module: str) -> ast.Module:
    return ast.parse(_source(module))


def _find(module: str, name: str) -> Entry:
    """The last definition, which follows any overloads. A variable's docstring is the text on the line after it."""
    for node, following in reversed(list(pairwise([*_tree(module).body, ast.Pass()]))):
        match node:
            case ast.FunctionDef(found) | ast.ClassDef(found) if found == name:
                return Entry(name, module, node, ast.get_docstring(node) or "")
            case ast.Assign([ast.Name(found)]) | ast.AnnAssign(ast.Name(found)) if found == name:
                text = getattr(following.value, "value", "") if isinstance(following, ast.Expr) else ""
                return Entry(name, module, node, inspect.cleandoc(text) if isinstance(text, str) else "")
            case ast.ImportFrom(str(origin), aliases) if name in (alias.name for alias in aliases):
                return _find(origin, name)
    raise LookupError(f"{module} does not define {name}")


def _describe(entry: Entry) -> str:
    code, members = [], []
    if isinstance(entry.node, ast.FunctionDef):
        code = [_signature(entry.name, entry.node)]
    elif isinstance(entry.node, ast.ClassDef):
        code = _outline(entry, entry.node)
        members = [_describe_method(method) for method in _public_methods(entry.node)]
    parts = [f"### `{entry.name}`", "\n".join(["```python", *code, "```"]) if code else "", entry.docstring]
    return "\n\n".join(filter(None, [*parts, "\n".join(members)])) + "\n"


def _outline(entry: Entry, node: ast.ClassDef) -> list[str]:
    """The constructor, and the fields with their comments."""
    bases = ", ".join(map(ast.unparse, node.bases))
    lines = [f"class {entry.name}({bases}):" if bases else f"class {entry.name}:"]
    for member in node.body:
        if isinstance(member, ast.FunctionDef) and member.name == "__init__":
            lines += [f"    {line}" for line in _signature("__init__", member).splitlines()]
        elif isinstance(member, ast.AnnAssign) and not ast.unparse(member.target).startswith("_"):
            lines += _source(entry.module).splitlines()[member.lineno - 1 : member.end_lineno]
    return lines


def _public_methods(node: ast.ClassDef) -> list[ast.FunctionDef]:
    return [member for member in node.body if isinstance(member, ast.FunctionDef) and not member.name.startswith("_")]


def _describe_method(method: ast.FunctionDef) -> str:
    is_property = any(ast.unparse(decorator).endswith("property") for decorator in method.decorator_list)
    usage = method.name if is_property else f"{method.name}({', '.join(_parameters(method))})"
    result = f"{':' if is_property else ' ->'} {ast.unparse(method.returns)}" if method.returns else ""
    return " ".join([f"- `{usage}{result}`", *(ast.get_docstring(method) or "").split()])


def _signature(name: str, function: ast.FunctionDef) -> str:
    parameters = _parameters(function)
    result = f" -> {ast.unparse(function.returns)}" if function.returns and name != "__init__" else ""
    line = f"{name}({', '.join(parameters)}){result}"
    return line if len(line) <= 100 else "\n".join([f"{name}(", *(f"    {each}," for each in parameters), f"){result}"])


def _parameters(function: ast.FunctionDef) -> list[str]:
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults
    texts = [_parameter(*pair) for pair in zip(positional, defaults, strict=True) if pair[0].arg not in ("self", "cls")]
    if given.vararg or given.kwonlyargs:
        texts.append(f"*{ast.unparse(given.vararg) if given.vararg else ''}")
    texts += map(_parameter, given.kwonlyargs, given.kw_defaults)
    return texts + ([f"**{ast.unparse(given.kwarg)}"] if given.kwarg else [])


def _parameter(parameter: ast.arg, default: ast.expr | None) -> str:
    return ast.unparse(parameter) + (f" = {ast.unparse(default)}" if default else "")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

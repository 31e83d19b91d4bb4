"""What IPython's magics mean for grading. Most mean nothing; a few hold code, or define names."""

import ast
from pathlib import PurePosixPath

# Their cells are not Python, or leave no names behind. Any other cell magic is taken to run its cell, as %%time does.
NOT_RUN = {
    *("bash", "sh", "shell", "cmd", "script", "system", "sx", "!", "perl", "ruby", "R", "sql", "cython"),
    *("html", "HTML", "javascript", "js", "latex", "markdown", "svg", "SVG"),
    *("python", "python2", "python3", "pypy", "timeit", "skip"),
}
ONLY_WRITE = {"writefile", "file"}

_PYLAB = "import matplotlib, numpy, numpy as np, matplotlib.pyplot as plt; from pylab import *"


def python_of_line_magic(name: str, arguments: str) -> str:
    if name in ("time", "prun"):
        return arguments.strip()
    if name == "pylab":
        return _PYLAB
    if name == "run" and (file := file_named_in(arguments)) and PurePosixPath(file).stem.isidentifier():
        return f"from {PurePosixPath(file).stem} import *"
    return "pass"


def file_named_in(arguments: str) -> str | None:
    """The Python file that a magic such as `%%writefile -a agent.py` names."""
    words = (PurePosixPath(word.strip("'\"")) for word in arguments.split())
    path = next((word for word in words if word.suffix == ".py"), None)
    if path and (path.is_absolute() or ".." in path.parts):
        return path.name  # such as /content/agent.py, in Colab's working folder
    return str(path) if path else None


def added_to(owner: str, definitions: list[ast.stmt]) -> list[ast.stmt]:
    """What `%%add_to Agent` does. A class holds the methods at first, so that they replace no global of their name."""
    names = [definition.name for definition in definitions if isinstance(definition, ast.FunctionDef)]
    if not names or not owner.isidentifier():
        return definitions
    attaching = "".join(f"{owner}.{name} = vars(_added_methods)[{name!r}]\n" for name in names)
    statements = on_line(ast.parse(f"class _added_methods: pass\n{attaching}").body, definitions[0].lineno)
    assert isinstance(statements[0], ast.ClassDef)
    statements[0].body = definitions
    return statements


def on_line(statements: list[ast.stmt], line: int) -> list[ast.stmt]:
    """Puts code that has no lines of its own on this one."""
    for statement in statements:
        for node in ast.walk(statement):
            if hasattr(node, "lineno"):
                vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return statements


def magic_call(expression: ast.expr) -> tuple[str, str, str | None] | None:
    """The name, arguments and cell of a magic, from the call into which IPython turns it."""
    match expression:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            match method, [getattr(argument, "value", None) for argument in arguments]:
                case "run_cell_magic", [str(name), str(line), str(cell)]:
                    return name, line, cell
                case "run_line_magic", [str(name), str(line)]:
                    return name, line, None
                case "magic", [str(line)]:
                    name, _, line = line.lstrip("%").partition(" ")
                    return name, line, None
    return None

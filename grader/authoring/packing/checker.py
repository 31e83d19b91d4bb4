"""The part of rlgrade that a default handout installs: what checking needs, and nothing that holds an answer."""

import ast
import re
from collections.abc import Collection

from grader.authoring.packing.wheel import requirements
from grader.own_code import code_files

_FOR_INSTRUCTORS = ("grader/authoring/", "grader/classroom/")
# The learners, policies and mistakes are in `reference`. By allow-list, so that a new module stays out.
_OF_THE_REFERENCE = tuple(f"reference/{name}.py" for name in ("__init__", "arrays", "changes", "trace"))
_ONLY_AS_NAMES = "reference/behaviour.py", "reference/policies.py"  # the audit imports them

_ALWAYS = {"chardet", "cloudpickle", "jinja2", "msgspec", "numpy", "psutil", "pygments", "pytest", "rich"}
_ALWAYS |= {"py-landlock", "pyseccomp"}
_FOR_NOTEBOOKS = {"ipython", "nbformat", "tqdm"}


def checker_files() -> dict[str, bytes]:
    files = code_files()
    return {name: _only_names(files[name]) for name in _ONLY_AS_NAMES} | {
        name: content
        for name, content in files.items()
        if name in _OF_THE_REFERENCE or (name.startswith("grader/") and not name.startswith(_FOR_INSTRUCTORS))
    }


def _only_names(source: bytes) -> bytes:
    """A module's classes and functions, which can be imported and do nothing."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.body = ast.parse("raise NotImplementedError('A handout does not hold this.')").body
        elif isinstance(node, ast.Module | ast.ClassDef) and ast.get_docstring(node):
            node.body[0] = ast.Pass()
    return ast.unparse(tree).encode() + b"\n"


def checker_requirements(imported: Collection[str], for_notebooks: bool) -> list[str]:
    """`imported` are the modules that the recording, the template and the offered files import."""
    needed = _ALWAYS | set(imported) | (_FOR_NOTEBOOKS if for_notebooks else set())
    return [line for line in requirements() if re.split(r"[^\w-]", line)[0] in needed]

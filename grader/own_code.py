"""The running grader's own files, to pack them or to tell this version from any other."""

import functools
import hashlib
from collections.abc import Mapping
from pathlib import Path

import grader
import reference


def code_files() -> dict[str, bytes]:
    """By allow-list: the modules of our packages and their templates. An assignment's folder is no package."""
    paths, folders = [], [Path(str(module.__file__)).parent for module in (grader, reference)]
    root = folders[0].parent
    while folders:
        folder = folders.pop()
        paths += [*folder.glob("*.py"), *folder.glob("py.typed"), *folder.glob("templates/*.*")]
        folders += [path.parent for path in folder.glob("*/__init__.py")]
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(paths)}


def digest(files: Mapping[str, bytes]) -> str:
    hashed = hashlib.sha256()
    for name, content in sorted(files.items()):
        hashed.update(hashlib.sha256(name.encode(errors="surrogateescape")).digest() + hashlib.sha256(content).digest())
    return hashed.hexdigest()


@functools.cache
def code_digest() -> str:
    return digest(code_files())

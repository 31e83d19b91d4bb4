"""The files around a single file that it needs, so that `check FILE` runs it as it runs at home."""

import fnmatch
import os
import re
from collections.abc import Iterator
from pathlib import Path

from grader.submission.files import MAX_FILES, MAX_MEGABYTES, is_litter
from grader.submission.modules import modules_in
from grader.submission.notebooks.cells import code_cells
from grader.submission.outline import Import, Outline
from grader.submission.sources import Source, holds_source, source_of

_MAX_LEVELS_UP = 3


def files_used_by(source: Path) -> dict[str, Path]:
    """`source` first, then the files and folders that it uses, by the names that they get in the submission."""
    source = Path(os.path.abspath(source))
    found = [source]
    top = source.parent
    for path in found:  # grows on the way
        if path.is_file() and holds_source(path.name) and len(found) <= MAX_FILES:
            with path.open("rb") as stream:
                outline = _outline_of(source_of(path.name, stream.read(MAX_MEGABYTES << 20)))
            for base, used in _used_by(path, outline, source.parent):
                if used not in found and _may_be_taken(used, base):
                    found.append(used)
                    top = Path(os.path.commonpath([top, base]))
    return {path.relative_to(top).as_posix(): path for path in found}


def _outline_of(source: Source) -> Outline:
    if not source.cells:
        return Outline(source.code)
    from grader.submission.notebooks.cutting import all_code

    return Outline(all_code(source.file, code_cells(source.cells)).encode())


def _used_by(path: Path, outline: Outline, home: Path) -> Iterator[tuple[Path, Path]]:
    """Each path that may be used, after the folder from which it is reached. `home` is the solution's folder."""
    words = {word for text in outline.texts for word in re.split(r"[/\\]", text)}
    # As in glob("q_*.npy"), or at the end of f"q_{seed}.npy".
    patterns = [f"*{word}" for word in words if re.fullmatch(r"([\w-]*\*[\w-]*)?\.\w+", word)]
    changes_path = any(each.module == "sys" for each in outline.imports)
    near = [path.parent, home]
    for folder in dict.fromkeys([*near, *([home.parent] if ".." in words else [])]):
        for entry in sorted(folder.iterdir()):
            is_data = not holds_source(entry.name) and any(fnmatch.fnmatchcase(entry.name, each) for each in patterns)
            is_home = home.is_relative_to(entry)
            if not is_home and (entry.name in words or entry.name.removesuffix(".py") in words or is_data):
                yield folder, entry
    for imported in outline.imports:
        yield from _imported(imported, path, near, changes_path)


def _imported(imported: Import, path: Path, near: list[Path], changes_path: bool) -> Iterator[tuple[Path, Path]]:
    package = imported.module.partition(".")[0]
    if imported.level:
        bases = list(path.parents)[imported.level - 1 : imported.level]
        yield from ((base, base / "__init__.py") for base in bases)
    else:
        above = list(near[-1].parents)[:_MAX_LEVELS_UP]
        bases = near + [folder for folder in above if changes_path or near[-1].is_relative_to(folder / package)]
    for base in bases:
        places = [base.joinpath(*module.split(".")) for module in modules_in(imported) if module != "*"]
        spellings = ".py", ".py.txt", f"{os.sep}__init__.py"
        files = [file for place in places for ending in spellings if os.path.isfile(file := Path(f"{place}{ending}"))]
        if files:
            yield from ((base, file) for file in files)
            if package and (base / package).is_dir() and not near[-1].is_relative_to(base / package):
                yield base, base / package  # with its data
            return


def _may_be_taken(path: Path, base: Path) -> bool:
    is_plain = not path.is_symlink() and (path.is_file() or path.is_dir())
    return is_plain and not any(map(is_litter, path.relative_to(base).parts))

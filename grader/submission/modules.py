"""A submission's sources, and how they import each other."""

import ast
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.submission.outline import MAX_PARSED_BYTES, Import, Outline
from grader.submission.sources import Source

_MAX_PARSED_IN_ALL = 2 * MAX_PARSED_BYTES
_MAX_FOLLOWED = 30  # imports, in search of one name's definition


@dataclass(frozen=True)
class Definition:
    """Where a name really gets its value, after following imports."""

    source: Source
    statement: ast.stmt


class Modules:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._by_path: dict[PurePosixPath, Source] = {}
        self._by_stem: dict[str, list[Source]] = {}
        for source in sorted(sources, key=lambda source: not source.file.endswith(".py")):
            path = source.folder if source.stem == "__init__" else source.folder / source.stem
            if self._by_path.setdefault(path, source) is source:
                self._by_stem.setdefault(path.name, []).append(source)
        self._outlines: dict[str, Outline] = {}
        self._imported: dict[str, list[Source]] = {}
        self.helpers = functools.cache(self._helpers)
        self.resolve = functools.cache(self._resolve)
        self._parsed_whole = set(_smallest(sources))

    def outline(self, source: Source) -> Outline:
        if source.file not in self._outlines:
            self._outlines[source.file] = Outline(source.code, parse=source.file in self._parsed_whole)
        return self._outlines[source.file]

    def _resolve(self, importer: Source, module: str, level: int = 0) -> Source | None:
        """The handed-in file that an import means, if it means one."""
        folders = [importer.folder, *importer.folder.parents]
        parts = module.split(".") if module else []
        for folder in folders[level - 1 : level] if level else folders:
            if found := self._by_path.get(folder.joinpath(*parts)):
                return found
        # The importer may have put that file's folder on `sys.path`.
        elsewhere = self._by_stem.get(module, []) if not level else []
        return elsewhere[0] if len(elsewhere) == 1 else None

    def _helpers(self, source: Source) -> list[Source]:
        """The files that it imports, directly or through others."""
        found = {source.file: source}
        waiting = [source]
        while waiting:
            for helper in self._imported_by(waiting.pop()):
                if helper.file not in found:
                    found[helper.file] = helper
                    waiting.append(helper)
        return list(found.values())[1:]

    def definition(self, source: Source, name: str, visited: set[tuple[str, str]] | None = None) -> Definition | None:
        """The last statement that gives `name` a value in `source`. An import of something not handed in is none."""
        visited = set() if visited is None else visited
        if (source.file, name) in visited or len(visited) > _MAX_FOLLOWED:
            return None
        visited.add((source.file, name))
        bindings = self.outline(source).bindings
        found = bindings.get(name, [])[-_MAX_FOLLOWED:] + bindings.get("*", [])[-_MAX_FOLLOWED:]
        for binding in sorted(found, key=lambda binding: binding.statement.lineno, reverse=True):
            if not binding.imported:
                return Definition(source, binding.statement)
            [taken] = binding.imported.names
            other = self.resolve(source, binding.imported.module, binding.imported.level)
            if other and (definition := self.definition(other, name if taken == "*" else taken, visited)):
                return definition
        return None

    def _imported_by(self, source: Source) -> list[Source]:
        if source.file not in self._imported:
            imports = set(self.outline(source).imports)
            found = (self.resolve(source, module, each.level) for each in imports for module in modules_in(each))
            self._imported[source.file] = sorted(set(filter(None, found)), key=lambda helper: helper.file)
        return self._imported[source.file]


def modules_in(imported: Import) -> Iterator[str]:
    """Each module that may be loaded: `from a.b import c` gives a, a.b and a.b.c."""
    parts = imported.module.split(".") if imported.module else []
    yield from (".".join(parts[:count]) for count in range(1, len(parts) + 1))
    yield from (".".join([*parts, name]) for name in imported.names)


def _smallest(sources: Sequence[Source]) -> Iterator[str]:
    total = 0
    for source in sorted(sources, key=lambda source: (len(source.code), source.file)):
        total += len(source.code)
        if total <= _MAX_PARSED_IN_ALL:
            yield source.file

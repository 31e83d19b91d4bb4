"""The files as a test's process gets them, and the way back from their lines to those that the student sees."""

from collections.abc import Mapping, Sequence

from grader.submission.notebooks.cells import Cell, Place
from grader.submission.sources import Source


class Layout:
    def __init__(self, handed_in: Mapping[str, bytes], sources: Sequence[Source] = ()) -> None:
        """A notebook becomes its listing. A helper saved as `util.py.txt` or `util.PY` can also be imported."""
        self._sources = {str(each.folder / f"{each.stem}.py"): each for each in sources if not each.cells}
        self._sources = {name: source for name, source in self._sources.items() if name not in handed_in}
        self._sources |= {source.file: source for source in sources}
        self.files = dict(handed_in) | {name: source.whole for name, source in self._sources.items()}

    def place(self, file: str, line: int) -> Place:
        """The file, cell, line and text, for a running frame's line and its file's name within the submission."""
        content = self.files.get(file, b"")
        return self._sources.get(file, Source(file, content, content)).place(line)

    def cells(self, file: str) -> tuple[Cell, ...]:
        """Those of a notebook, Markdown too. Empty for any other file."""
        return self._sources[file].cells if file in self._sources else ()

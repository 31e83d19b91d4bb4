"""What an assignment asks students to hand in."""

import functools
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.assignment.catalogue import SPEC_FILE, bundled_names, file_in
from grader.assignment.loading import Assignment
from grader.assignment.variants import variant_of
from grader.submission.sources import Source, holds_source, source_of

_TEMPLATE_NAMES = "template.py", "template.ipynb"


@dataclass(frozen=True)
class Wanted:
    entries: tuple[str, ...]
    file: str
    templates: tuple[Source, ...] = ()
    other_files: tuple[str, ...] = ()  # the names of other assignments' solutions
    is_notebook: bool = False


@functools.lru_cache(maxsize=64)  # every job asks
def wanted_by(assignment: Assignment) -> Wanted:
    spec = assignment.spec
    files = template_files(assignment).items()
    templates = tuple(
        source_of(name, content, spec.entries, as_notebook=spec.is_notebook)
        for name, content in files
        if holds_source(name)
    )
    return Wanted(spec.entries, spec.file, templates, other_files(assignment), spec.is_notebook)


def template_files(assignment: Assignment) -> dict[str, bytes]:
    """As students of this edition get them. Handouts and exports carry these too, so that they choose alike."""
    present = (name for name in _TEMPLATE_NAMES if any(file_in(folder, name) for folder in assignment.folders))
    return {name: variant_of(assignment, name) for name in present}


def other_files(assignment: Assignment) -> tuple[str, ...]:
    """Unless the assignment lists them, they are named after the bundled assignments and those in folders beside it."""
    if assignment.spec.other_files is not None:
        return assignment.spec.other_files
    beside = (path.parent.name for path in assignment.folder.parent.glob(f"*/{SPEC_FILE}"))
    own = {PurePosixPath(assignment.spec.file).stem, *(folder.name for folder in assignment.folders)}
    return tuple(f"{name}.py" for name in sorted({*bundled_names(), *beside} - own))

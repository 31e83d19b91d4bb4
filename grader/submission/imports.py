"""Warns of imports that work on a student's machine, and may not where the work is graded."""

import sys
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from grader.assignment.packages import import_names
from grader.submission.choosing import Solution
from grader.text import one_line, some_of

_GRADERS_OWN = {"grader", "reference"}


def import_warnings(solution: Solution, packages: Collection[str], offered: Collection[str]) -> tuple[str, ...]:
    """`packages` are those that the assignment lists, and `offered` the modules that it brings along."""
    unlisted = set(_outside_imports(solution, offered)) - {*packages, *offered, *sys.stdlib_module_names, *_GRADERS_OWN}
    if unlisted:
        unlisted -= {name for package in packages for name in import_names(package) or [package.replace("-", "_")]}
    if not unlisted:
        return ()
    warning = (
        f"Warning: the code imports {one_line(some_of(sorted(unlisted)))}, which the grading machine may lack. "
        f"This assignment lists {', '.join(packages) or 'no package'}, besides the standard library."
    )
    return (warning,)


def _outside_imports(solution: Solution, offered: Collection[str]) -> Iterator[str]:
    modules = solution.modules
    own = {part for source in modules.sources for part in (*PurePosixPath(source.file).parent.parts, source.stem)}
    if excerpt := solution.source.excerpt:
        own |= {PurePosixPath(file).parts[0].removesuffix(".py") for file in excerpt.written}
    for source in (solution.source, *modules.helpers(solution.source)):
        if source.stem not in offered:
            required = modules.outline(source).required_imports
            yield from {each.module.partition(".")[0] for each in required if not each.level} - own

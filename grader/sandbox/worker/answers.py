"""The parts of an installed rlgrade that student code must not read: all that holds learners, mistakes or solutions."""

from collections.abc import Iterable
from pathlib import Path

# This copy's place: a package folder, or a checkout.
INSTALLED_IN = Path(__file__).resolve().parents[3]
_ANSWERS = ("reference", "grader/bundled", "grader/audit", "grader/authoring/scaffold")


def answer_folders(package_folders: Iterable[Path]) -> set[Path]:
    """Those of every copy of rlgrade in these folders. A `reference` without a `grader` beside it is not ours."""
    copies = [folder for folder in package_folders if (folder / "grader").is_dir()]
    return {(copy / part).resolve() for copy in copies for part in _ANSWERS if (copy / part).is_dir()}

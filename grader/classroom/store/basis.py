"""Digests what decides a result, and says what changed between two."""

import hashlib
import platform
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.assignment.catalogue import BUNDLED, SPEC_FILE, file_in
from grader.assignment.loading import Assignment
from grader.assignment.packages import DEFAULT_PACKAGES, pip_names
from grader.assignment.spec import Scoring
from grader.classroom.store.attempts import Basis
from grader.grading.deciding import is_decisive
from grader.own_code import code_digest, digest
from grader.settings_file import plain_key
from grader.submission.files import is_archive, is_litter, is_python, neighbours_used

_JUDGING_PACKAGES = "hypothesis", "pytest", "cloudpickle"
_CHANGES = {
    "tests": "the tests changed",
    "secret": "the secret changed",
    "grader": "rlgrade changed",
    "libraries": "Python or its packages changed",
    "confinement": "the confinement changed",
    "scoring": "the points or weights changed",
}


def basis_of(assignment: Assignment, secret: str, confined: bool) -> Basis:
    spec = assignment.spec
    weights = {name: case.settings.weight for name, case in assignment.tests.items()}
    # Points and weights apply to outcomes afterwards, so changing them runs no code.
    settings = replace(spec, title="", points=1, scoring=Scoring(), tests={})
    # But they decide whether the seeds after a failed one are run at all.
    cases = [
        (name, replace(case.settings, weight=1), is_decisive(assignment, name))
        for name, case in assignment.tests.items()
    ]
    folders = [_digest_folder(folder) for folder in assignment.folders]
    authored = [
        (files, (file_in(folder, SPEC_FILE) or folder / SPEC_FILE).read_bytes())
        for folder, files in zip(assignment.folders, folders, strict=True)
        if folder.parent != BUNDLED
    ]
    folders += [_digest_files(folder, folder.rglob("*")) for folder in assignment.shared_folders]
    return Basis(
        tests=digest_of(assignment.folder.name, settings, cases, folders, digest(assignment.offered.sources)),
        secret=secret_fingerprint(secret),
        grader=code_digest(),
        libraries=digest_of(platform.python_version(), platform.machine(), _deciding_packages(assignment)),
        confinement="confined" if confined else "unconfined",
        scoring=digest_of(spec.points, spec.scoring, weights),
        authored=digest_of(authored),
    )


def outcome_key(basis: Basis, work_digest: str) -> str:
    return digest_of(replace(basis, scoring="", authored=""), work_digest)


def changes(before: Basis, after: Basis) -> list[str]:
    return [text for name, text in _CHANGES.items() if getattr(before, name) != getattr(after, name)]


def digest_of(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()


def secret_fingerprint(secret: str) -> str:
    return digest_of(secret.encode(errors="surrogateescape"))


def installed_packages() -> list[str]:
    """The names of their metadata folders, which hold the versions."""
    return sorted({path.name for folder in sys.path for path in Path(folder).glob("*.*-info")})


def _deciding_packages(assignment: Assignment) -> list[str]:
    """Those that the judge uses, and those that students may import."""
    names = {plain_key(name) for name in (*_JUDGING_PACKAGES, *DEFAULT_PACKAGES, *pip_names(assignment.spec.packages))}
    return [folder for folder in installed_packages() if plain_key(folder.partition("-")[0]) in names]


def _digest_folder(folder: Path) -> str:
    """The files at its top, and the subfolders that its code names. Submissions or results may lie there too."""
    top = [path for path in folder.iterdir() if path.is_file() and not is_archive(path.name)]
    paths = {path for path in top if path.name.lower() not in (SPEC_FILE, "task.md")}
    for source in filter(lambda path: is_python(path.name), top):
        for used in neighbours_used(source, source.read_bytes()):
            paths.update(used.rglob("*") if used.is_dir() else [used])
    return _digest_files(folder, paths)


def _digest_files(folder: Path, paths: Iterable[Path]) -> str:
    files = {path.relative_to(folder): path for path in paths if path.is_file()}
    return digest({str(name): path.read_bytes() for name, path in files.items() if not any(map(is_litter, name.parts))})

"""What students get: a repository that checks itself. Every file is named here, so nothing else can slip in."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.catalogue import SPEC_FILE
from grader.assignment.handout_settings import HANDOUT_FILE, TESTS_FOLDER
from grader.assignment.layers import locate
from grader.assignment.loading import Assignment, load_assignment
from grader.assignment.offered import STAND_INS, Offered, module_name
from grader.assignment.packages import DEFAULT_PACKAGES, pip_names
from grader.assignment.variants import variant_of
from grader.authoring.packing.checker import checker_files, checker_requirements
from grader.authoring.packing.filling import filled, write_files
from grader.authoring.packing.freezing import Frozen, freeze_public, freeze_recorded
from grader.authoring.packing.notebook_cells import with_handout_cells
from grader.authoring.packing.wheel import build_wheel
from grader.authoring.recording.recorder import Recording, record
from grader.errors import CannotGrade
from grader.recorded.storage import RECORDING_FILE
from grader.submission.files import imported_names
from grader.submission.notebooks.cells import is_notebook
from grader.submission.sources import source_of


@dataclass(frozen=True)
class Handout:
    files: dict[str, bytes]
    reference: str  # what `find_assignment` takes for its tests, relative to where `files` are written
    recording: Recording | None  # None if it has the tests themselves


def make_handout(assignment: Assignment, with_reference: bool = False) -> Handout:
    """Its tests are a recording, which holds no answer as code. `with_reference` gives the tests themselves."""
    if not assignment.public_tests:
        raise CannotGrade(f"All tests of {assignment.name} are hidden, so students would have nothing to check.")
    spec, template = assignment.spec, _template(assignment)
    template_code = source_of(spec.file, template).whole
    stand_ins = _stand_ins_for(template_code, assignment.offered)
    if with_reference:
        recording, frozen, (wheel_name, wheel) = None, freeze_public(assignment), build_wheel()
        _confirm_public_tests(assignment, frozen)
    else:
        recording = record(assignment)
        frozen = _frozen_recording(assignment, recording)
        needed = _packages_needed(assignment, template_code) | recording.packages
        wheel_name, wheel = build_wheel(checker_files(), checker_requirements(needed, spec.is_notebook))
    reference = f"{TESTS_FOLDER}/{frozen.reference}"
    first_test = next(name for name, case in assignment.tests.items() if case.family in frozen.spec.tests)
    values = {"spec": frozen.spec, "reference": reference, "first_test": first_test}
    files = {
        spec.file: template,
        "task.md": variant_of(assignment, "task.md"),
        "README.md": filled("handout-readme", **values),
        HANDOUT_FILE: filled("handout-settings", **values),
        "requirements.txt": "\n".join([f"./{TESTS_FOLDER}/{wheel_name}", *pip_names(spec.packages), ""]).encode(),
        "pytest.ini": b"[pytest]\naddopts = -p no:cacheprovider\n",
        ".gitignore": b"__pycache__/\n.ipynb_checkpoints/\n.venv/\nreport.html\nreport.xml\n",
        ".github/workflows/check.yml": filled("github-workflow"),
        ".gitlab-ci.yml": filled("gitlab-pipeline"),
        f"{TESTS_FOLDER}/{wheel_name}": wheel,
    }
    files |= {f"{TESTS_FOLDER}/{name}": content for name, content in frozen.files().items()}
    return Handout(assignment.offered.helpers | stand_ins | files, reference, recording)


def _frozen_recording(assignment: Assignment, recording: Recording) -> Frozen:
    if not recording.tests:
        name, reason = next(iter(recording.left_out.items()))
        raise CannotGrade(
            f"No public test of {assignment.name} can be recorded for a handout. '{name}' cannot, because {reason}. "
            "Add a public test with `expect_value`, or give students the tests' code with --with-reference."
        )
    files = {"checks.py": filled("recorded-checks"), RECORDING_FILE: recording.content}
    return freeze_recorded(assignment, recording.tests, files)


def _packages_needed(assignment: Assignment, template: bytes) -> set[str]:
    """The default packages are large, so students get those that their first files import. They may add the others."""
    offered = assignment.offered
    imported = set().union(*map(_modules_imported, [template, *offered.helpers.values()]))
    if imported & set(map(module_name, offered.stand_ins)):
        imported.add("gymnasium")
    listed = assignment.spec.packages
    return imported if listed == DEFAULT_PACKAGES else imported | set(listed)


def _template(assignment: Assignment) -> bytes:
    spec, name = assignment.spec, assignment.program("template").name.lower()
    if is_notebook(name) != spec.is_notebook:
        raise CannotGrade(f"Students cannot get {name} as {spec.file}. Change `file` in {SPEC_FILE}, or the template.")
    template = variant_of(assignment, name)
    return with_handout_cells(template, assignment.folder.name) if spec.is_notebook else template


def _stand_ins_for(template: bytes, offered: Offered) -> dict[str, bytes]:
    """A short file for each stand-in that the template or a helper imports. Others would only hide real packages."""
    imported = set().union(*map(_modules_imported, [template, *offered.helpers.values()]))
    files = {}
    for folder in offered.folders:
        for name in offered.stand_ins:
            source = f"{folder}/{STAND_INS}/{name}"
            if source in offered.support and module_name(name) in imported:
                files[name] = filled("stand-in", module=module_name(name), folder=TESTS_FOLDER, source=source)
    return files


def _modules_imported(source: bytes) -> set[str]:
    """`import gymnasium as gym` needs no module named gym."""
    return {name.partition(".")[0] for name in imported_names(re.sub(rb"\bas\s+\w+", b"", source))}


def _confirm_public_tests(assignment: Assignment, frozen: Frozen) -> None:
    """Cutting the hidden tests out can break the others. The instructor should meet that before the class does."""
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), frozen.files())
        try:
            found = tuple(load_assignment(*locate(frozen.reference, Path(folder))).tests)
        except CannotGrade as error:
            raise CannotGrade(f"The public tests do not load without the hidden ones: {error}") from error
    if differing := set(found) ^ set(assignment.public_tests):
        raise CannotGrade(f"The test '{min(differing)}' cannot be told apart from the others. Give it a function.")

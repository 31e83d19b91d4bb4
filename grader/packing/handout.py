"""What students get: a repository that checks itself. Every file is named here, so nothing else can slip in."""

from grader.assignment.handout_settings import HANDOUT_FILE
from grader.assignment.loading import Assignment
from grader.intake.files import imported_names
from grader.packing.filling import filled
from grader.packing.freezing import freeze_public
from grader.packing.wheel import build_wheel

_OURS = ".rlgrade"  # hidden, so it is not taken for the student's work


def handout_files(assignment: Assignment) -> dict[str, bytes]:
    frozen, (wheel_name, wheel) = freeze_public(assignment), build_wheel()
    spec = assignment.spec
    # One template cannot serve both Gym APIs.
    template = assignment.file(
        f"template_{assignment.edition}.py" if spec.course.old_gym else "template.py"
    ).read_bytes()
    values = {"spec": spec, "reference": f"{_OURS}/{frozen.reference}", "first_test": assignment.public_tests[0]}
    files = {
        spec.file: template,
        "task.md": assignment.file("task.md").read_bytes(),
        "README.md": filled("handout-readme", **values),
        HANDOUT_FILE: filled("handout-settings", **values),
        "requirements.txt": f"./{_OURS}/{wheel_name}\n".encode(),
        "pytest.ini": b"[pytest]\naddopts = -p no:cacheprovider\n",
        ".gitignore": b"__pycache__/\n.venv/\nreport.html\nreport.xml\n",
        ".github/workflows/check.yml": filled("github-workflow"),
        ".gitlab-ci.yml": filled("gitlab-pipeline"),
        f"{_OURS}/{wheel_name}": wheel,
    }
    for module in {"wrappers", "npfl139"} & imported_names(template):
        files[f"{module}.py"] = filled("course-module", **values)
    return files | {f"{_OURS}/{name}": content for name, content in frozen.files().items()}

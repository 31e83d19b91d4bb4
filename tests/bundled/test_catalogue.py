import pytest

from grader.assignment.catalogue import BUNDLED, bundled_names
from grader.assignment.loading import find_assignment
from grader.authoring.verification import verify


@pytest.mark.parametrize("name", bundled_names())
def test_every_bundled_assignment_is_sound(name):
    assert verify(find_assignment(name), secrets=1, jobs=1).problems == []


@pytest.mark.parametrize("name", bundled_names())
def test_every_bundled_assignment_has_the_same_files(name):
    present = {path.name for path in (BUNDLED / name).iterdir()}
    assert present >= {"assignment.toml", "task.md", "solution.py", "checks.py", "accepted", "wrong"}
    assert len(present & {"template.py", "template.ipynb"}) == 1

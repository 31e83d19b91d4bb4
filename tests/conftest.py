import shutil
import textwrap
from contextlib import closing

import pytest
from hypothesis import settings

from grader.assignment.loading import find_assignment
from grader.grading.job import Job, run_job
from grader.grading.summary import summarise
from grader.sandbox.launcher import Launcher, Sandbox
from grader.submission.submission import Submission

# `import *` would load Hypothesis and Gymnasium in every command that a test starts.
LIGHT_API = "Diagnosis, Mistake, Program, Test, Wrong, called_with, check, close, diagnose, numbers, show"
pytest_plugins = ["browsers", "classes"]

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_secret(monkeypatch):
    monkeypatch.setenv("RLGRADE_SECRET", "tests")
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)


@pytest.fixture(scope="session")
def shared_launcher():
    with closing(Launcher(Sandbox(required=False))) as launcher:
        yield launcher


@pytest.fixture(scope="session")
def browser():
    """Playwright's `Browser`, driving the Chromium on PATH."""
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("there is no Chromium on PATH")
    with playwright.sync_playwright() as driver, closing(driver.chromium.launch(executable_path=program)) as chromium:
        yield chromium


@pytest.fixture
def grade_code(shared_launcher):
    """Grades source text, or a dictionary of files, on a warm server. Returns the report."""

    def grade(assignment, code, tests=None, secret="tests", launcher=shared_launcher):
        assignment = find_assignment(str(assignment))
        files = code if isinstance(code, dict) else {"answer.py": code}
        files = {
            name: text if isinstance(text, bytes) else textwrap.dedent(text).encode() for name, text in files.items()
        }
        tests = tuple(tests or assignment.tests)
        outcomes = run_job(Job(assignment, Submission("someone", files), tests, secret), launcher)
        return summarise(assignment, "someone", tests, outcomes)

    return grade


@pytest.fixture
def make_assignment(tmp_path_factory):
    """Writes an assignment with these checks, and returns its folder."""

    def make(checks, toml="", points=10, **files):
        folder = tmp_path_factory.mktemp("assignment") / "trial"
        folder.mkdir()
        (folder / "assignment.toml").write_text(f'title = "Trial"\npoints = {points}\n{textwrap.dedent(toml)}')
        (folder / "checks.py").write_text(f"from grader.api import {LIGHT_API}\n{textwrap.dedent(checks)}")
        for name, text in files.items():
            path = folder / f"{name.replace('__', '/')}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(textwrap.dedent(text))
        return folder

    return make

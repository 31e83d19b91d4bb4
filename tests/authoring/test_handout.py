import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest
import yaml
from support import RETURNS_TRUE, example, rlgrade, verdicts, write_tree
from venvs import packages_of, run_in

from grader.assignment.catalogue import BUNDLED, bundled_names
from grader.assignment.layers import read_layers
from grader.assignment.loading import find_assignment
from grader.authoring.packing import handout
from grader.authoring.packing.handout import make_handout
from grader.authoring.packing.wheel import build_wheel
from grader.cli.main import run
from grader.errors import CannotGrade
from grader.own_code import code_files

EDITIONS = [f"{name}@{year}" for name in bundled_names() for year in read_layers(BUNDLED / name, None).editions]


def handout_files(assignment):
    return make_handout(assignment, with_reference=True).files


SECRET = "a-secret-that-students-must-not-get"


@pytest.fixture(scope="module")
def wheel():
    return build_wheel()


@pytest.fixture(autouse=True)
def one_wheel(monkeypatch, wheel):
    """It takes no assignment, so one serves every handout."""
    monkeypatch.setattr(handout, "build_wheel", lambda: wheel)


def handed_out(folder, assignment):
    assert run(["handout", str(assignment), "--out", str(folder), "--with-reference"]) == 0
    return folder


def members(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def pytest_outcomes(output):
    return dict(re.findall(r"^rlgrade.toml::(\S+) (PASSED|FAILED)", output, re.MULTILINE))


def test_a_student_and_both_pipelines_work_from_the_handout_alone(tmp_path, wheel):
    environment, clone, summary = tmp_path / "venv", tmp_path / "clone", tmp_path / "summary.md"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    push = (
        "git init -q; git add .; git -c user.name=T -c user.email=t@example.org commit -qm A; git clone -q . ../clone"
    )
    assert run_in(environment, push, handed_out(tmp_path / "handout", "bandits")).returncode == 0
    tests = find_assignment("bandits").public_tests

    # The template, by GitHub's commands.
    steps = yaml.safe_load((clone / ".github/workflows/check.yml").read_text())["jobs"]["check"]["steps"]
    install, check = (step["run"] for step in steps if "run" in step)
    installed = run_in(environment, install, clone)
    assert installed.returncode == 0, installed.stderr
    github = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(clone), "GITHUB_STEP_SUMMARY": str(summary)}
    checked = run_in(environment, check, clone, **github)
    assert checked.returncode == 1 and "\n::error file=bandits.py,line=" in checked.stdout
    for text in (checked.stdout, summary.read_text(), (clone / steps[-1]["with"]["path"]).read_text()):
        assert "Points: 0 / 3" in text
    tested = run_in(environment, "pytest -v", clone)
    assert tested.returncode == 1 and "Points: 0 / 3" in tested.stdout
    assert pytest_outcomes(tested.stdout) == dict.fromkeys(tests, "FAILED")

    # The solution, by GitLab's commands and by hand.
    (clone / "bandits.py").write_text(example("bandits/solution.py"))
    job = yaml.safe_load((clone / ".gitlab-ci.yml").read_text())["check"]
    assert run_in(environment, "\n".join(job["script"]), clone).returncode == 0
    suite = ElementTree.parse(clone / job["artifacts"]["reports"]["junit"]).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == (str(len(tests)), "0")
    for command in ("rlgrade check", "pytest -v"):
        done = run_in(environment, command, clone)
        assert done.returncode == 0 and "Points: 3 / 3" in done.stdout
    assert pytest_outcomes(done.stdout) == dict.fromkeys(tests, "PASSED")
    assert run_in(environment, "git status --porcelain", clone).stdout == " M bandits.py\n"

    # What was installed is the wheel, which the next test searches.
    packages = packages_of(environment)
    paths = [path for name in ("grader", "reference") for path in (packages / name).rglob("*") if path.is_file()]
    found = {path.relative_to(packages).as_posix(): path.read_bytes() for path in paths if path.suffix != ".pyc"}
    assert found == {name: content for name, content in members(wheel[1]).items() if ".dist-info" not in name}


def leaks(assignment, files):
    """What `files` give away. A file counts as a copy if it has half of the long lines that the template lacks."""

    def long_lines(source):
        return {line.strip() for line in source.splitlines() if len(line.strip()) > 30 and b"import " not in line}

    given = long_lines(assignment.file("template.py").read_bytes())
    answers = [assignment.file("solution.py"), *assignment.folder.glob("*/*.py")]
    shipped = [long_lines(content) for content in files.values()]
    found = [
        path.name
        for path in answers
        if len(own := long_lines(path.read_bytes()) - given) > 2
        and any(len(own & lines) > len(own) / 2 for lines in shipped)
    ]
    hidden = [case for case in assignment.tests.values() if case.settings.hidden]
    words = [SECRET, *(case.family for case in hidden), *(case.check.title for case in hidden)]
    everything = b"\n".join(files.values())
    found += [word for word in words if word.encode() in everything]
    return found + [name for name in files if re.search(r"solution|accepted|wrong|bundled", name)]


@pytest.mark.parametrize("name", bundled_names() + EDITIONS)
def test_nothing_secret_is_handed_out(name, monkeypatch):
    monkeypatch.setenv("RLGRADE_SECRET", SECRET)
    assignment = find_assignment(name)
    files = handout_files(assignment)
    [wheel_name] = [each for each in files if each.endswith(".whl")]
    files |= members(files.pop(wheel_name))
    assert leaks(assignment, files) == []


def test_the_search_finds_what_is_planted():
    planted = {name: example(f"bandits/{name}.py").encode() for name in ("checks", "accepted/plain")}
    found = leaks(find_assignment("bandits"), planted | {"a": SECRET.encode()})
    assert {"plain.py", "other_settings", SECRET, "accepted/plain"} <= set(found)


@pytest.mark.parametrize("name", bundled_names())
def test_no_installed_file_is_a_solution(grade_code, name):
    """Only a file that defines the entry function is loaded for its own sake, but try all of reference/."""
    entry = re.compile(rb"^def %s\(" % find_assignment(name).spec.entry.encode(), re.MULTILINE)
    for path, source in code_files().items():
        if path.endswith(".py") and (path.startswith("reference/") or entry.search(source)):
            assert grade_code(name, source).points == 0, path


@pytest.mark.parametrize("name", bundled_names() + EDITIONS)
def test_the_template_runs_alone_and_earns_nothing(tmp_path, grade_code, name):
    assignment, folder = find_assignment(name), handed_out(tmp_path, name)
    template = (folder / assignment.spec.file).read_bytes()
    if assignment.edition and template == assignment.file("template.py").read_bytes():
        assert not assignment.offered.settings["old_gym"]  # the same file is run under the plain name
        return
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    alone = subprocess.run([sys.executable, assignment.spec.file], cwd=folder, env=environment, capture_output=True)
    assert alone.returncode == 0 and alone.stdout, alone.stderr
    report = grade_code(folder / ".rlgrade" / name, template, tests=assignment.public_tests[:1])
    [result] = report.test_results
    assert report.points == 0 and (result.verdict == "wrong" or result.diagnosis_name == "unfinished")


@pytest.mark.parametrize("name", bundled_names() + EDITIONS)
def test_a_handout_keeps_the_settings_of_the_public_tests(tmp_path, name):
    ours, theirs = find_assignment(name), find_assignment(str(handed_out(tmp_path, name) / ".rlgrade" / name))
    assert (theirs.spec.options, theirs.spec.course) == (ours.spec.options, ours.spec.course)
    assert [(case.settings, case.limits) for case in theirs.tests.values()] == [
        (case.settings, case.limits) for case in ours.tests.values() if not case.settings.hidden
    ]


@pytest.mark.parametrize("name", bundled_names())
def test_the_solution_passes_the_handouts_tests(tmp_path, grade_code, name):
    assignment = find_assignment(name)
    tests = assignment.public_tests[:1] if "threshold" in assignment.spec.options else None  # one training is enough
    report = grade_code(handed_out(tmp_path, name) / ".rlgrade" / name, example(f"{name}/solution.py"), tests)
    assert set(verdicts(report).values()) == {"passed"}


def test_the_old_template_plays_episodes(tmp_path):
    """The untouched one never calls `play`."""
    code = "import gym, importance_sampling as t; print(t.play(gym.make('FrozenLake-v0'))[0][0])"
    folder = handed_out(tmp_path, "importance_sampling@2020")
    assert subprocess.check_output([sys.executable, "-c", code], cwd=folder) == b"0\n"


def test_the_task_of_2020_has_its_own_sample_outputs():
    task = handout_files(find_assignment("policy_iteration@2020"))["task.md"].decode()
    assert "66.54D 65.53L" in task and "74.73D" not in task


def test_hidden_tests_take_their_data_and_options_along(tmp_path, make_assignment):
    checks = """
        from pathlib import Path
        from inputs import PUBLIC, PRIVATE

        @check
        def shown(test):
            return test.student.call("main", PUBLIC) == 2 * PUBLIC

        # The trick is 8128.
        @check
        def unseen(test):
            return test.student.call("main", PRIVATE) == test.options["answer"] + len(Path("key.txt").name)
    """
    toml = "[options]\nanswer = 8128\n[tests.unseen]\nhidden = true"
    source = make_assignment(checks, toml, inputs="PUBLIC = 2\nPRIVATE = 8128", template="def main(x): return 2 * x")
    write_tree(source, {"task.md": "Double it.", "key.txt": "8128"})
    files = handout_files(find_assignment(str(source)))
    assert [name for name, text in files.items() if b"8128" in text and not name.endswith(".whl")] == []
    report = json.loads(rlgrade("check", "--format=json", cwd=write_tree(tmp_path, files)).stdout)
    assert (report["points"], report["hiddenTestsLeftOut"]) == (10, 1)


@pytest.mark.parametrize(
    ("checks", "toml", "variants", "cause"),
    [
        (RETURNS_TRUE, "[tests.works]\nhidden = true", "", "nothing to check"),
        ("import solution\n" + RETURNS_TRUE.replace("True:", "solution.ANSWER:"), "", "", "students must not get"),
        (
            RETURNS_TRUE + "@check\ndef unseen(test): pass\nprint(globals()['unseen'])",
            "[tests.unseen]\nhidden=true",
            "",
            "not load",
        ),
        (RETURNS_TRUE, "", 'when = {}\nfile = "task.md"\nreplace = [["Gone", ""]]', "text to replace, 'Gone'"),
        (RETURNS_TRUE, "", 'when = {oldgym = true}\nfile = "task.md"\nreplace = []', "Did you mean 'old_gym'"),
        (RETURNS_TRUE, "", 'when = {}\nfile = "tasks.md"\nreplace = []', "has no tasks.md"),
    ],
)
def test_a_handout_that_would_be_unsound_is_refused(make_assignment, checks, toml, variants, cause):
    source = make_assignment(checks, toml, template="", solution="ANSWER = True")
    write_tree(source, {"task.md": "Do it.", "variants.toml": variants and f"[[variant]]\n{variants}"})
    with pytest.raises(CannotGrade, match=cause):
        handout_files(find_assignment(str(source)))


def test_a_handout_goes_only_into_an_empty_folder(tmp_path, capsys):
    assert run(["handout", "bandits", "--out", str(write_tree(tmp_path, {"bandits.py": "mine"}))]) == 2
    assert "not empty" in capsys.readouterr().err and (tmp_path / "bandits.py").read_text() == "mine"


def test_pytest_gives_each_tests_verdict_and_says_why_it_cannot(tmp_path):
    folder = write_tree(handed_out(tmp_path, "bandits"), {"bandits.py": example("bandits/wrong/ignores_alpha.py")})
    command = f"{sys.executable} -m pytest -v -k 'averaging or constant_step'"
    output = run_in(tmp_path, command, folder).stdout
    assert pytest_outcomes(output) == {"averaging": "PASSED", "constant_step": "FAILED"}
    assert "these points are not the grade" in output
    shutil.rmtree(folder / ".rlgrade")
    broken = run_in(tmp_path, command, folder)
    assert broken.returncode == 2 and "There is no assignment" in broken.stdout and "Traceback" not in broken.stdout


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflow_passes_actionlint(tmp_path):
    workflow = handed_out(tmp_path, "bandits") / ".github/workflows/check.yml"
    linted = subprocess.run(["actionlint", workflow], capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout

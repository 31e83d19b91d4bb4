import ast
import functools
import io
import json
import lzma
import os
import pickletools
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from unittest import mock
from xml.etree import ElementTree

import pytest
import yaml
from support import RETURNS_TRUE, example, rlgrade, verdicts, write_tree
from venvs import packages_of, run_in

from grader.assignment.catalogue import BUNDLED, bundled_names
from grader.assignment.layers import read_layers
from grader.assignment.loading import Assignment, find_assignment
from grader.authoring.packing import handout
from grader.authoring.packing.filling import write_files
from grader.authoring.packing.handout import make_handout
from grader.cli.main import run
from grader.errors import CannotGrade
from grader.own_code import code_files
from grader.submission.sources import source_of

EDITIONS = [f"{name}@{year}" for name in bundled_names() for year in read_layers(BUNDLED / name, None).editions]


SECRET = "a-secret-that-students-must-not-get"


@functools.cache
def default_handout(name):
    """Recording takes seconds, so each is made once. It must not depend on the class's secret."""
    with mock.patch.dict(os.environ, RLGRADE_SECRET=SECRET):
        return make_handout(find_assignment(name))


def handed_out(folder, name):
    write_files(folder, default_handout(name).files)
    return folder


@functools.cache
def full_files(assignment):
    without_wheel = mock.patch.object(handout, "build_wheel", lambda: ("rlgrade.whl", b""))
    with without_wheel, mock.patch.dict(os.environ, RLGRADE_SECRET=SECRET):
        return make_handout(assignment, with_reference=True).files


def readable(files):
    """As a student would unpack them: the wheel, the recording, and the texts in it."""
    files = dict(files)
    for name in list(files):
        if name.endswith(".whl") and files[name]:
            files |= members(files.pop(name))
        elif name.endswith(".xz"):
            texts = (each for _, each, _ in pickletools.genops(lzma.decompress(files.pop(name))) if type(each) is str)
            files |= {f"{name}/{number}.py": text.encode() for number, text in enumerate(texts) if len(text) > 20}
    return files


def members(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def pytest_outcomes(output):
    return dict(re.findall(r"^rlgrade.toml::(\S+) (PASSED|FAILED)", output, re.MULTILINE))


def test_a_student_and_both_pipelines_work_from_the_handout_alone(tmp_path):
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
    assert "These points are an estimate" in done.stdout
    assert run_in(environment, "git status --porcelain", clone).stdout == " M bandits.py\n"

    # A mistake is named and located, also in the student's own process.
    (clone / "bandits.py").write_text(example("bandits/wrong/alpha_hard_coded.py"))
    for options in ("--output report.html", "--debug"):
        done = run_in(environment, f"rlgrade check --test constant_step {options}", clone)
        assert done.returncode == 1 and "does not come from args.alpha" in done.stdout, done.stdout + done.stderr
    assert "(0.15 if args.alpha" in run_in(environment, "rlgrade check --test constant_step", clone).stdout

    # An allowed package that was not installed.
    (clone / "bandits.py").write_text("import scipy\n" + example("bandits/solution.py"))
    done = run_in(environment, "rlgrade check", clone)
    assert done.returncode == 2 and "install it with pip" in done.stdout and "Points: withheld" in done.stdout

    # What was installed is the wheel, which the next test searches.
    packages = packages_of(environment)
    paths = [path for name in ("grader", "reference") for path in (packages / name).rglob("*") if path.is_file()]
    found = {path.relative_to(packages).as_posix(): path.read_bytes() for path in paths if path.suffix != ".pyc"}
    wheel = members(next(clone.glob(".rlgrade/*.whl")).read_bytes())
    assert found == {name: content for name, content in wheel.items() if ".dist-info" not in name}


def leaks(assignment, files):
    """What `files` give away. A file counts as a copy if it has half of the long lines that the template lacks."""

    def long_lines(source):
        return {line.strip() for line in source.splitlines() if len(line.strip()) > 30 and b"import " not in line}

    given = long_lines(source_of(assignment.spec.file, assignment.program("template").read_bytes()).whole)
    given |= set().union(*map(long_lines, assignment.offered.helpers.values()))
    examples = (path for kind in ("accepted", "wrong") for path in assignment.folder.glob(f"{kind}/*.py"))
    answers = [assignment.file("solution.py"), *examples]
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
    return found + [name for name in files if re.search(r"solution|accepted|wrong/|bundled", name)]


# Recording takes seconds, so these stand for each driver and kind of check.
RECORDED = [
    "bandits",
    "mc_control",
    "rl_basics",
    "td_agents",
    "mc_methods",
    "policy_iteration_exact",
    "q_learning_tiles",
]


@pytest.mark.parametrize("name", [*RECORDED, "td_algorithms@2020"])
def test_a_handout_holds_no_secret_passes_the_solution_and_fails_the_template(tmp_path, grade_code, name):
    assignment, files = find_assignment(name), readable(default_handout(name).files)
    assert leaks(assignment, files) == []
    folders = {each.split("/")[1] for each in files if each.startswith(".rlgrade/")}
    assert folders & set(bundled_names()) == {assignment.folder.name}

    theirs, own = handed_out(tmp_path, name) / ".rlgrade" / name, assignment.spec.file
    tests = find_assignment(str(theirs)).public_tests
    if not assignment.edition:
        some = tests[:1] if "threshold" in assignment.spec.options else tests[::3]
        assert set(verdicts(grade_code(theirs, example(f"{name}/solution.py"), some)).values()) == {"passed"}
    [result] = grade_code(theirs, {own: files[own]}, tests[:1]).test_results
    assert result.score == 0 and result.diagnosis_name in ("template", "unfinished")


@pytest.mark.parametrize("name", bundled_names() + EDITIONS)
def test_nothing_secret_is_handed_out_with_the_reference(name):
    assignment = find_assignment(name)
    assert leaks(assignment, full_files(assignment)) == []


def test_the_search_finds_what_is_planted():
    planted = {name: example(f"bandits/{name}.py").encode() for name in ("checks", "accepted/plain")}
    found = leaks(find_assignment("bandits"), planted | {"a": SECRET.encode()})
    assert {"plain.py", "other_settings", SECRET, "accepted/plain"} <= set(found)


def functions_in(files):
    """Each function and method that does something, by its name and its statements."""
    found = set()
    for source in (content for name, content in files.items() if name.endswith(".py")):
        with suppress(SyntaxError, ValueError):  # most texts of a recording are messages
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.FunctionDef) and not isinstance(node.body[-1], ast.Raise):
                    body = node.body[1:] if ast.get_docstring(node) else node.body
                    found.add((node.name, "\n".join(map(ast.unparse, body))))
    return found


@pytest.mark.parametrize("name", ["rl_basics", "mc_control", "td_agents"])
def test_a_student_who_searches_the_handout_finds_nothing_to_paste(name):
    assignment = find_assignment(name)
    without_answers = {f"reference/{each}.py" for each in ("arrays", "changes", "trace")}
    answers = {path: code for path, code in code_files().items() if path.startswith("reference/")}
    answers = {path: code for path, code in answers.items() if path not in without_answers}
    answers |= {path.name: path.read_bytes() for path in assignment.folder.glob("*.py") if path.stem != "template"}
    drivers = {"make", "learn"}  # they call the student's methods
    bodies = {body for each, body in functions_in(answers) if each not in drivers and len(body) > 40}

    def search(files):
        given = functions_in({name: content for name, content in files.items() if "/" not in name})
        shipped = functions_in(files) - given
        by_name = {
            each for each, _ in shipped if re.search("softmax|epsilon_gr|discount|argmax|incremental|recency", each)
        }
        by_look = {each for each, body in shipped if re.search(r"gamma \*|discount \*|(alpha|step_size) \* \(", body)}
        return {each for each, body in shipped if body in bodies} | by_look | by_name - {"_is_plain_argmax"}

    assert search(readable(default_handout(name).files)) == set()
    assert search(code_files()) >= {"softmax", "discounted_returns", "epsilon_greedy"}


@pytest.mark.parametrize("name", bundled_names() + EDITIONS)
def test_the_template_runs_alone(tmp_path, name):
    assignment = find_assignment(name)
    files = full_files(assignment)
    is_as_ever = assignment.edition and files[assignment.spec.file] == assignment.program("template").read_bytes()
    if is_as_ever or assignment.spec.is_notebook:
        assert assignment.spec.is_notebook or not assignment.offered.settings["old_gym"]
        return
    write_files(tmp_path, files)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    alone = subprocess.run([sys.executable, assignment.spec.file], cwd=tmp_path, env=environment, capture_output=True)
    assert alone.returncode == 0 and alone.stdout, alone.stderr


@pytest.mark.parametrize("name", bundled_names() + EDITIONS)
def test_a_full_handout_keeps_the_settings_of_the_public_tests(tmp_path, name):
    write_files(tmp_path, full_files(ours := find_assignment(name)))
    theirs = find_assignment(str(tmp_path / ".rlgrade" / name))
    assert (theirs.spec.options, theirs.spec.course) == (ours.spec.options, ours.spec.course)
    assert [(case.settings, case.limits) for case in theirs.tests.values()] == [
        (case.settings, case.limits) for case in ours.tests.values() if not case.settings.hidden
    ]


@pytest.mark.parametrize(
    ("name", "accepted", "test"),
    [
        ("bandits", "asks_a_step_ahead", "exploration"),
        ("mc_control", "dictionaries", "all_together"),
        ("td_agents", "chooses_after_the_update", "updates[q_learning]"),
        ("policy_iteration_exact", "float32_tensors", "improvement"),
        ("policy_iteration_mc_estarts", "actions_outside", "policy"),
    ],
)
def test_code_with_other_habits_passes(tmp_path, grade_code, name, accepted, test):
    theirs = handed_out(tmp_path, name) / ".rlgrade" / name
    assert verdicts(grade_code(theirs, example(f"{name}/accepted/{accepted}.py"), [test])) == {test: "passed"}


@pytest.mark.parametrize(
    ("name", "wrong", "test", "line"),
    [
        ("mc_control", "counts_per_state", "averaging", "q[s, a] += (g - q[s, a]) / c[s]"),
        ("mc_control", "best_search_from_constant", "greedy_actions", "action, highest = 0, 0"),
    ],
)
def test_a_mistake_is_named_and_located(tmp_path, grade_code, name, wrong, test, line):
    theirs = handed_out(tmp_path, name) / ".rlgrade" / name
    [result] = grade_code(theirs, example(f"{name}/wrong/{wrong}.py"), [test]).test_results
    assert (result.verdict, result.diagnosis_name, result.source) == ("wrong", wrong, line)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("env.greedy(args.epsilon)", "env.greedy(args.epsilon / 2)"),
        ("randint(args.bandits)", "randint(1, args.bandits)"),
    ],
)
def test_faulty_exploring_is_caught(tmp_path, grade_code, right, wrong):
    code = example("bandits/solution.py").replace(right, wrong)
    report = grade_code(handed_out(tmp_path, "bandits") / ".rlgrade/bandits", code, ["exploration"])
    assert verdicts(report) == {"exploration": "wrong"}


@pytest.mark.parametrize(
    ("name", "wrong", "test"),
    [
        ("td_agents", "bootstraps_at_the_end", "choices[q_learning]"),  # its returned table shows the values
        ("mc_control", "counts_per_state", "greedy_actions"),  # it never gets to return one
    ],
)
def test_right_choices_are_not_blamed_for_wrong_values(tmp_path, grade_code, name, wrong, test):
    code = example(f"{name}/wrong/{wrong}.py")
    [result] = grade_code(handed_out(tmp_path, name) / ".rlgrade" / name, code, [test]).test_results
    assert (result.verdict, result.judged) == ("passed", "partly") and "Mend the values first" in result.message


def test_a_constant_epsilon_is_judged_in_full(tmp_path, grade_code):
    code = example("td_control/solution.py").replace("1 / episode", "0.1")
    with mock.patch.object(Assignment, "public_tests", ("choices[sarsa]",)):  # all six would take seconds to record
        write_files(tmp_path, make_handout(find_assignment("td_control")).files)
    report = grade_code(tmp_path / ".rlgrade/td_control", code, ["choices[sarsa]"])
    assert [(each.verdict, each.judged) for each in report.test_results] == [("passed", "fully")]


def test_seeds_do_not_pass_replays_off_as_other_seeds(tmp_path, capsys):
    folder = write_tree(handed_out(tmp_path, "bandits"), {"bandits.py": example("bandits/solution.py")})
    assert run(["check", str(folder), "--test=averaging", "--seeds=2", "-j1"]) == 0
    assert "averaging: 2 of 2 replays passed.\nA replay has the same" in capsys.readouterr().out
    assert "by luck" not in (folder / "README.md").read_text()


@pytest.mark.parametrize("options", [[], ["-a", "trial"]])
def test_a_file_elsewhere_is_checked_by_the_current_handout(tmp_path, make_assignment, monkeypatch, capsys, options):
    write_tree(tmp_path, {"mine.py": "def main(): pass", "out/rlgrade.toml": 'assignment = ".rlgrade/trial"'})
    shutil.copytree(make_assignment(RETURNS_TRUE), tmp_path / "out/.rlgrade/trial")
    monkeypatch.chdir(tmp_path / "out")
    assert run(["check", "../mine.py", "--list-tests", *options]) == 0 and capsys.readouterr().out == "works\n"
    assert run(["check", "../mine.py", "--list-tests", "-a", "another"]) == 2


def test_the_solution_passes_a_full_handouts_tests(tmp_path, grade_code):
    write_files(tmp_path, full_files(find_assignment("mc_control")))
    report = grade_code(tmp_path / ".rlgrade/mc_control", example("mc_control/solution.py"))
    assert set(verdicts(report).values()) == {"passed"} and not report.is_recorded


def test_the_old_template_plays_episodes(tmp_path):
    """The untouched one never calls `play`."""
    code = "import gym, importance_sampling as t; print(t.play(gym.make('FrozenLake-v0'))[0][0])"
    folder = handed_out(tmp_path, "importance_sampling@2020")
    assert subprocess.check_output([sys.executable, "-c", code], cwd=folder) == b"0\n"


def test_the_task_of_2020_has_its_own_sample_outputs():
    task = full_files(find_assignment("policy_iteration@2020"))["task.md"].decode()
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
    files = full_files(find_assignment(str(source)))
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
        full_files(find_assignment(str(source)))


def test_a_handout_goes_only_into_an_empty_folder(tmp_path, capsys):
    assert run(["handout", "bandits", "--out", str(write_tree(tmp_path, {"bandits.py": "mine"}))]) == 2
    assert "not empty" in capsys.readouterr().err and (tmp_path / "bandits.py").read_text() == "mine"


def test_pytest_gives_each_tests_verdict_and_says_why_it_cannot(tmp_path):
    folder = write_tree(handed_out(tmp_path, "bandits"), {"bandits.py": example("bandits/wrong/ignores_alpha.py")})
    command = f"{sys.executable} -m pytest -v -k 'averaging or constant_step'"
    output = run_in(tmp_path, command, folder).stdout
    assert pytest_outcomes(output) == {"averaging": "PASSED", "constant_step": "FAILED"}
    assert "Tests passed: 1 of 2" in output and "Points" not in output
    shutil.rmtree(folder / ".rlgrade")
    broken = run_in(tmp_path, command, folder)
    assert broken.returncode == 2 and "no folder .rlgrade" in broken.stdout and "Traceback" not in broken.stdout


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflow_passes_actionlint(tmp_path):
    workflow = handed_out(tmp_path, "bandits") / ".github/workflows/check.yml"
    linted = subprocess.run(["actionlint", workflow], capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout

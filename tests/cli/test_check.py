"""The options of `rlgrade check`."""

import json
import subprocess
import sys

import pytest
from support import COMMAND, RETURNS_TRUE, example, write_tree

from grader.cli.main import run

DRAWS = """
import random, numpy
def main():
    drawn = random.random(), numpy.random.default_rng().random()
    print("drawn", drawn)
    breakpoint()
    return drawn
"""
AS_CHECK = '@check\ndef draws(test): raise Wrong(str(tuple(test.student.call("main"))))'
AS_PYTEST = "import pytest\ndef test_draws(student): pytest.fail(str(tuple(student.main())))"


@pytest.fixture
def check(tmp_path, capsys, monkeypatch):
    """Checks source text. Returns the exit code and all that was printed."""
    monkeypatch.chdir(tmp_path)

    def checking(assignment, code, *options):
        write_tree(tmp_path, {"answer.py": code})
        exit_code = run(["check", "answer.py", "-a", str(assignment), "-j1", *options])
        return exit_code, "".join(capsys.readouterr())

    return checking


def test_one_test_runs_as_it_does_among_all(check):
    code = example("bandits/wrong/ignores_alpha.py")
    whole = json.loads(check("bandits", code, "--format=json")[1])
    exit_code, output = check("bandits", code, "--format=json", "--test=Constant_Step")
    [result] = json.loads(output)["testResults"]
    assert exit_code == 1 and result["message"] == whole["testResults"][1]["message"] != ""
    exit_code, output = check("bandits", code, "--test=averaging")
    assert exit_code == 0 and "Tests passed: 1 of 1" in output and "Points" not in output


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--test=averagin", "Did you mean 'averaging'"),
        ("--test=other_settings", "hidden test"),
        ("--debug", "needs --test NAME"),
        ("--seeds=2 --format=html", "text or JSON"),
        ("--output=answer.py", "cannot be answer.py"),
        ("--output=.", "cannot be ."),
    ],
)
def test_bad_options_are_explained(check, options, cause):
    exit_code, output = check("bandits", "", *options.split())
    assert exit_code == 2 and cause in output


@pytest.mark.parametrize(("name", "start"), [("r.HTML", "<!doctype"), ("new/r.xml", "<testsuites"), ("r.md", "## ")])
def test_the_outputs_name_gives_its_format(check, make_assignment, tmp_path, name, start):
    exit_code, shown = check(make_assignment(RETURNS_TRUE), "def main(): return True", "--output", name)
    assert exit_code == 0 and "Points: 10 / 10" in shown and (tmp_path / name).read_text().startswith(start)


@pytest.mark.parametrize(("checks", "files"), [(AS_CHECK, {}), ("", {"test_it": AS_PYTEST})], ids=["check", "pytest"])
def test_debugging_prints_and_stops_on_the_same_seed(check, make_assignment, checks, files):
    assignment = make_assignment(checks, **files)
    [graded] = json.loads(check(assignment, DRAWS, "--format=json")[1])["testResults"]
    drawn = graded["message"].removeprefix("Failed: ")
    assert drawn.startswith("(0.")
    command = [*COMMAND, "check", "answer.py", "-a", assignment, "--test=draws", "--debug"]
    done = subprocess.run(command, input="p 'seen', drawn\nc\n", capture_output=True, text=True, timeout=120)
    assert f"drawn {drawn}" in done.stdout and f"('seen', {drawn})" in done.stdout
    assert f"| {graded['message']}" in done.stdout and (done.returncode, done.stderr) == (1, "")


def test_quitting_the_debugger_gives_no_verdict(tmp_path, make_assignment):
    write_tree(tmp_path, {"answer.py": DRAWS})
    command = [*COMMAND, "check", "answer.py", "-a", make_assignment(AS_CHECK), "--debug"]
    done = subprocess.run(command, input="q\n", capture_output=True, text=True, timeout=120, cwd=tmp_path)
    assert done.returncode == 2 and "You quit the debugger" in done.stderr and "Verdict" not in done.stdout


def test_seeds_and_pytest_show_what_was_not_judged(check, make_assignment, tmp_path):
    assignment = make_assignment('@check\ndef half(test): test.judged = "partly"')
    printed = "half: 0 of 2 seeds passed, and 2 not judged in full.\n"
    assert check(assignment, "def main(): pass", "--seeds=2") == (0, printed)
    write_tree(tmp_path, {"rlgrade.toml": f"assignment = '{assignment}'"})
    done = subprocess.run([sys.executable, "-m", "pytest", "-v"], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "half PARTLY JUDGED" in done.stdout and "1 partly judged" in done.stdout


def test_debugging_ends_with_the_evaluation(check):
    graded = json.loads(check("monte_carlo", example("monte_carlo/template.py"), "--test=seed_2", "--format=json")[1])
    command = [*COMMAND, "check", "answer.py", "-a", "monte_carlo", "--test=seed_2", "--debug"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert graded["testResults"][0]["message"].splitlines()[0] in done.stdout and done.stderr == ""


def test_seeds_count_the_passes_of_a_gamble(check, make_assignment):
    assignment = make_assignment(RETURNS_TRUE, "[tests.works]\nrepeat = 2")
    gamble = "import random\ndef main(): return random.random() < 0.5"
    exit_code, output = check(assignment, gamble, "--seeds=40", "--format=json")
    [odds] = json.loads(output)
    passed = odds["passed"]
    assert exit_code == 1 and 5 < passed < 35 and odds["interval"][0] < passed / 40 < odds["interval"][1]
    assert odds["chance"] == pytest.approx((passed + 1) / 42 * (passed + 2) / 43)
    assert odds["firstFailure"] == "Got False."
    assert check(assignment, "def main(): return True", "--seeds=3") == (0, "works: 3 of 3 seeds passed.\n")


def test_seeds_give_the_odds_of_reaching_a_threshold(check):
    exit_code, output = check("monte_carlo", example("monte_carlo/template.py"), "--seeds=3")
    assert exit_code == 1 and "seed: 0 of 3 seeds passed" in output and "it must be at least 490" in output
    # Laplace's rule gives 1/5 × 2/6 × 3/7, and the exact interval ends at (1 − 0.025^(1/3))^3.
    assert "all 3 hidden seeds is about 3% (95% interval 0% to 35%)" in output


def test_seeds_do_not_count_the_graders_failure(check, make_assignment):
    exit_code, output = check(make_assignment("@check\ndef broken(test): 1 / 0"), "def main(): pass", "--seeds=2")
    assert exit_code == 2 and "ZeroDivisionError" in output and "seeds passed" not in output

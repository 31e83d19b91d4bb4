"""`rlgrade new` and `rlgrade verify`, on assignments outside the package."""

import ast
import re

import pytest
from support import write_tree

from grader.assignment.loading import find_assignment
from grader.authoring.examples import examples_of
from grader.authoring.mutants import mutants_of
from grader.cli.main import run
from grader.errors import CannotGrade

CHECKS = """from grader.api import Call, Diagnosis, Wrong, check, expect_value
@check
def two(test):
    expect_value(test, Call("main", 2), 4)
@check
def three(test):
    if test.student.call("main", 3) != 6:
        raise Wrong("No.", Diagnosis("not_double", "Double it."))
"""
DOUBLING = {
    "assignment.toml": 'title = "Doubling"\npoints = 2\n',
    "task.md": "Double a number.",
    "checks.py": CHECKS,
    "template.py": "def main(x): pass",
    "solution.py": "def main(x):\n    return 2 * x\n",
    "accepted/adds.py": "def main(x): return x + x",
    "wrong/squares.py": "# fails: three\n# diagnosis: not_double\ndef main(x): return x * x",
    "wrong/adds_three.py": "# fails: two\ndef main(x): return x + 3",
}


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        code = run(arguments)
        return code, "".join(capsys.readouterr())

    return call


@pytest.fixture
def verify(command, tmp_path):
    """Verifies the doubling assignment, with these files changed, or left out if None."""

    def call(changes, *options):
        write_tree(tmp_path / "ours", {name: text for name, text in (DOUBLING | changes).items() if text is not None})
        return command("verify", "ours", "-j", "1", *options)

    return call


def test_the_scaffold_verifies(command):
    assert "rlgrade verify 'week 1/úkol'" in command("new", "week 1/úkol")[1]
    code, printed = command("verify", "week 1/úkol", "-j", "1")
    assert (code, printed.strip().splitlines()[-1]) == (0, "úkol is sound.")


def test_a_copy_verifies_and_keeps_the_file_name_of_its_task(command):
    assert command("new", "ours", "--from", "policy_iteration_exact")[0] == 0
    assert command("verify", "ours", "-j", "1")[0] == 0
    assert find_assignment("ours@2020").spec.file == "policy_iteration_exact.py"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["taken"], "already exists"),
        (["ours", "--from", "bandit"], "Did you mean 'bandits'?"),
        (["ours", "--from", "bandits@2020"], "keeps all editions"),
        (["ours", "--from", "taken"], "extends another"),
    ],
)
def test_new_refuses_and_writes_nothing(command, tmp_path, arguments, message):
    write_tree(tmp_path, {"taken/assignment.toml": 'extends = "bandits"'})
    code, printed = command("new", *arguments)
    assert (code, [path.name for path in tmp_path.rglob("*")]) == (2, ["taken", "assignment.toml"])
    assert message in printed


def test_a_sound_assignment_gets_its_matrix(verify):
    code, printed = verify({})
    rows = [" ".join(line.split()) for line in printed.splitlines() if ".py" in line]
    assert code == 0
    assert rows == [
        "solution.py . . 2",
        "template.py W W 0 template",
        "accepted/adds.py . . 2",
        "wrong/adds_three.py W . 1",
        "wrong/squares.py . W 1 not_double",
    ]


BUSY = "import time\ndef main(x):\n    while x == 2 and time.process_time() < 0.4: pass\n    return 2 * x"


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"solution.py": "def main(x): return x + 2"}, "solution.py fails three: No."),
        ({"accepted/adds.py": "def main(x): return x"}, "accepted/adds.py fails two"),
        ({"template.py": "def main(x): return 4"}, "template.py earns something"),
        ({"wrong/absolute.py": "def main(x): return 2 * abs(x)"}, "wrong/absolute.py keeps full points"),
        ({"wrong/squares.py": "# fails: two\ndef main(x): return x * x"}, "passes two, which it is meant to fail"),
        ({"wrong/squares.py": "# diagnosis: odd\ndef main(x): return 4"}, "is diagnosed as not_double, not as odd"),
        ({"wrong/squares.py": "def main(x) return 4"}, "does not even load"),
        ({"checks.py": CHECKS + "@check\ndef idle(test): test.student.call('main', 1)"}, "No example fails idle"),
        ({"checks.py": CHECKS.replace("!= 6", "- 6")}, "template.py breaks the grader: ours/checks.py, line 7"),
        (
            {
                "assignment.toml": "title = ''\npoints = 2\nlimits = {cpu_seconds = 1, wall_seconds = 30}",
                "solution.py": BUSY,
            },
            "s for two. The limit",
        ),
        ({"assignment.toml": "title = ''\npoints = 2\nlimits.wall_seconds = 9"}, "wall_seconds would stop two"),
        ({"task.md": None}, "has no task.md"),
        ({"task.md": "Úkol".encode("cp1250")}, "task.md is not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unsound_assignment_fails(verify, changes, problem):
    code, printed = verify(changes)
    assert code == 1
    assert any(problem in line for line in printed.splitlines() if line.startswith("Problem: "))


def test_an_extension_inherits_examples_and_may_excuse_one(command, tmp_path):
    write_tree(tmp_path / "base", DOUBLING)
    files = {"assignment.toml": 'extends = "../base"\ntests.three.weight = 0', "wrong/adds.py": "def main(x): return 0"}
    write_tree(tmp_path / "ours", files)
    code, printed = command("verify", "ours", "-j", "1")
    assert code == 0
    assert re.findall(r"\w+/\w+\.py", printed) == ["wrong/adds.py", "wrong/adds_three.py", "wrong/squares.py"]


@pytest.mark.parametrize(
    "labels",
    [
        "# fails: two, three\n# diagnosis: not_double\n",
        "\ufeff#FAILS : Two; THREE.\r\n## Diagnosis:\u00a0Not-Double \r\n",
        "# Příklad\r# fails: two\r# fails: `three`\r# diagnosis: not_double.\r",
    ],
)
def test_labels_as_people_type_them(tmp_path, labels):
    write_tree(tmp_path, DOUBLING | {"wrong/squares.py": labels})
    example = examples_of(find_assignment(str(tmp_path)))[-1]
    assert (example.fails, example.diagnosis) == (("two", "three"), "not_double")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("wrong/a.py", "# fails: tree", "wrong.a.py: .* no test 'tree'. Did you mean 'three'"),
        ("wrong/a.py", "# fail: three", "no label '# fail:'. Did you mean '# fails:'"),
        ("wrong/a.py", "# edition: 2020", "no edition '2020'"),
        ("wrong/a.py", "# fails: two".encode("utf-16"), "Save it as UTF-8"),
        ("accepted/a.py", "# fails: two", "Move it to wrong/"),
    ],
)
def test_a_bad_label_is_refused(tmp_path, name, text, message):
    write_tree(tmp_path, DOUBLING | {name: text})
    with pytest.raises(CannotGrade, match=message):
        examples_of(find_assignment(str(tmp_path)))


def test_a_label_names_a_parametrised_test_or_one_of_its_cases(verify):
    tests = "import pytest\n@pytest.mark.parametrize('x', [0, 5], ids=['nil', 'a, b'])\ndef test_any(student, x):\n"
    changes = {
        "test_it.py": tests + "    assert student.main(x) == 2 * x",
        "wrong/squares.py": "# fails: any, any[a, b], any[nil]\ndef main(x): return x * x",
    }
    assert re.findall("Problem: (.*)", verify(changes)[1]) == [
        "wrong/squares.py passes any[nil], which it is meant to fail"
    ]


# The solution's return is a fair coin's: 10 or 12.
LOTTERY = {
    "checks.py": """
import gymnasium
from grader.api import check
from grader.api import reach_threshold
class Pays(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Discrete(1), gymnasium.spaces.Discrete(13)
    def reset(self, *, seed=None, options=None): return 0, {}
    def step(self, action): return 0, action, True, False, {}
@check
def bar(test): reach_threshold(test, Pays)
""",
    "solution.py": """
import argparse, random
parser = argparse.ArgumentParser()
def main(env, args):
    action = random.choice([10, 12])
    while env.reset(start_evaluation=True):
        env.step(action)
""",
    "template.py": "import argparse\nparser = argparse.ArgumentParser()\ndef main(env, args): pass",
    **dict.fromkeys(["accepted/adds.py", "wrong/squares.py", "wrong/adds_three.py"]),
}
BAR = "title = ''\npoints = 1\noptions = {{threshold = {}, evaluation_episodes = 2}}"


def test_a_flaky_threshold_fails_and_gets_a_bar_that_holds(verify, command, tmp_path):
    code, printed = verify(LOTTERY | {"assignment.toml": BAR.format(11)}, "--seeds", "12")
    numbers = r"on (\d+) of 12 seeds \(95% interval (\d+)% to (\d+)%\), with results from 10 to 12. .* at most (\S+)\. "
    passed, low, high, bar = map(float, re.search(numbers, printed).groups())
    assert code == 1
    assert f"solution.py (under {12 - passed:.0f} of 12 secrets) fails bar" in printed
    assert low < 100 * passed / 12 < high
    assert bar == pytest.approx(10 - 4 * (passed * (12 - passed)) ** 0.5 / 12, abs=0.01)
    assert "try --seeds 30" in printed

    write_tree(tmp_path, {"eased/assignment.toml": f'extends = "../ours"\noptions.threshold = {bar}'})
    code, printed = command("verify", "eased", "-j", "1", "--seeds", "12")
    assert code == 0
    assert "on 12 of 12 seeds (95% interval 74% to 100%)" in printed


def test_a_run_that_crashes_counts_against_the_pass_rate(verify):
    changes = {"assignment.toml": BAR.format(1), "solution.py": LOTTERY["solution.py"].replace("12", "99")}
    printed = verify(LOTTERY | changes, "--seeds", "12")[1]
    assert int(re.search(r"on (\d+) of 12 seeds", printed)[1]) + int(re.search(r"under (\d+) of", printed)[1]) == 12


def test_mutation_shows_the_gap_in_a_test(verify):
    solution = "\ufeff# Násobí\r\ndef main(x):\r\n    'Násobí.'; return 2 * x if x < 9 else x + x\r\n"
    code, printed = verify({"solution.py": solution}, "--mutate")
    survivors = re.findall(r"^\+.*return (.*)", printed, re.MULTILINE)
    assert code == 0
    assert "2 * x if x < 9 else x - x" in survivors
    assert all(eval(each, {"x": x}) == 2 * x for each in survivors for x in (2, 3))
    assert f"{len(survivors)} of {len(survivors) + 5} mutants keep full points." in printed


def test_a_mutant_that_breaks_the_grader_fails_the_assignment(verify):
    checks = CHECKS + "@check\ndef zero(test): return 1 - test.student.call('main', 0)"
    changes = {
        "checks.py": checks,
        "template.py": "def main(x): return 1",
        "solution.py": "def main(x): return 2 * x if x else x * 7",
        "wrong/adds_three.py": "def main(x): return 1",
    }
    code, printed = verify(changes, "--mutate")
    assert code == 1
    assert "ours is sound." in printed
    assert "breaks the grader:\n-def main(x): return 2 * x if x else x * 7\n" in printed


def test_a_wrong_solution_is_not_mutated(verify):
    code, printed = verify({"solution.py": "def main(x): return 3 * x"}, "--mutate")
    assert code == 1
    assert "mutants keep" not in printed
    assert "No mutants were tried" in printed


def test_mutants_are_valid_python_and_leave_the_templates_functions_alone():
    given = "def given(): return 1 + 1\n"
    mutants = mutants_of(given + "def main(x):\n    return 0 ** x * (x + 2)\n", given + "def main(x): pass")
    assert {mutant.line for mutant in mutants} == {3}
    lines = {ast.unparse(ast.parse(mutant.source)).splitlines()[-1].strip() for mutant in mutants}
    assert len(lines) == len(mutants)
    assert {"return (-1) ** x * (x + 2)", "return 0 ** x * (x - 2)", "return 0 ** x / (x + 2)"} <= lines


def test_an_option_that_nothing_reads_is_a_problem(verify):
    reads = """def two(test):\n    test.options.get("size", 10), test.options.get(f"bar_{1}")\n"""
    toml = DOUBLING["assignment.toml"] + "options = { sise = 4, bar_1 = 2 }"
    code, printed = verify({"checks.py": CHECKS.replace("def two(test):\n", reads), "assignment.toml": toml})
    assert code == 1 and re.findall("Problem: (.*)", printed) == ["No check reads 'options.sise'. Did you mean 'size'?"]


def test_a_change_that_fits_no_learner_is_a_problem(verify):
    learners = """
from grader.api import acting_with, learning_with
class Discounting:
    gamma = 0.9
class Averaging:
    def step_size(self, count): ...
CHANGES = learning_with(gamma=1), learning_with(step_size=min), acting_with(epsilon=0), learning_with(gama=1)
"""
    code, printed = verify({"checks.py": CHECKS + learners})
    [problem] = re.findall("Problem: (.*)", printed)
    assert code == 1 and "has 'gama'" in problem and "Did you mean 'gamma'?" in problem

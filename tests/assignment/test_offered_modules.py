"""`modules` and `stand_ins` in assignment.toml."""

import subprocess
import sys

import pytest
from support import RETURNS_TRUE, write_tree

from grader.assignment.loading import find_assignment
from grader.authoring.packing.freezing import freeze
from grader.authoring.packing.handout import make_handout
from grader.errors import CannotGrade

HELPERS = {
    "helpers/agent.py": "WHOSE = 'ours'",
    "helpers/glue/loop.py": "from pathlib import Path\nMAP = Path(__file__).with_name('map.txt').read_text()",
    "helpers/glue/map.txt": "maze",
    "task.md": "Return True.",
    "template.py": "import agent, glue.loop, gym.spaces, wrappers\n"
    "print(glue.loop.MAP, gym.make('CliffWalking-v0').reset())",
}


def returning(imports, expression):
    return f"{imports}\ndef main():\n    return bool({expression})"


@pytest.fixture
def helped(make_assignment):
    return write_tree(make_assignment(RETURNS_TRUE, 'modules = ["helpers"]\ncourse.old_gym = true'), HELPERS)


def expect_passed(report):
    assert report.score == 1, report.test_results[0].message


@pytest.mark.parametrize(
    ("own", "whose"), [({}, "ours"), ({"agent.py": "WHOSE = 'mine'"}, "mine"), ({"agent/q.npy": "data"}, "ours")]
)
def test_a_students_own_copy_of_a_helper_wins(grade_code, helped, own, whose):
    code = returning("import agent\nfrom glue.loop import MAP", f"(agent.WHOSE, MAP) == ({whose!r}, 'maze')")
    expect_passed(grade_code(helped, {"trial.py": code} | own))


def test_a_students_own_copy_of_a_stand_in_only_adds_names(grade_code, helped):
    code = returning("import wrappers", "wrappers.EvaluationEnv and wrappers.MINE")
    expect_passed(grade_code(helped, {"trial.py": code, "wrappers.py": "EvaluationEnv = None\nMINE = True"}))


def test_the_bundled_stand_ins_are_on_offer_unless_turned_off(grade_code, make_assignment):
    code = returning("import gym", "len(gym.make('Taxi-v3').reset()) == 2")
    expect_passed(grade_code(make_assignment(RETURNS_TRUE), code))
    [result] = grade_code(make_assignment(RETURNS_TRUE, "stand_ins = []"), code).test_results
    assert result.verdict != "passed" and "gym" in result.message


def test_a_stand_in_gives_way_to_a_listed_package(grade_code, make_assignment):
    code = returning("import tqdm", "hasattr(tqdm, 'trange')")
    for packages, score in ('["numpy"]', 0), ('["tqdm"]', 1):
        folder = make_assignment(RETURNS_TRUE, f'stand_ins = ["_mine"]\npackages = {packages}')
        write_tree(folder.parent, {"_mine/stand_ins/tqdm.py": ""})
        assert grade_code(folder, code).score == score


def test_old_gym_has_its_old_environments(grade_code, helped):
    code = """
        import gym
        def main():
            cliff, cards = gym.make("CliffWalking-v0"), gym.make("Blackjack-v0")
            assert (cliff.reset(), cliff.nA, cliff.nS) == (36, 4, 48)
            cliff.s = 35
            assert cliff.step(2)[:3] == (47, -1, True)
            return len(cards.reset()) == 3 and len(cards.unwrapped.step(0)) == 4
    """
    expect_passed(grade_code(helped, code))


def test_offered_modules_go_into_handouts_and_exports(tmp_path, grade_code, helped):
    assignment = find_assignment(str(helped))
    handout = write_tree(tmp_path / "handout", make_handout(assignment, with_reference=True).files)
    assert subprocess.check_output([sys.executable, "trial.py"], cwd=handout, text=True) == "maze 36\n"
    export = write_tree(tmp_path / "export", freeze(assignment).files())
    for folder in (handout / ".rlgrade", export):
        assert (folder / "_npfl/stand_ins/wrappers.py").is_file()
        assert find_assignment(str(folder / "trial")).offered.helpers == assignment.offered.helpers
    handed_in = {name: (handout / name).read_bytes() for name in ("gym.py", "wrappers.py")}
    code = returning("import gym, wrappers", "gym.make('CliffWalking-v0').reset() == 36 and not hasattr(wrappers, 'x')")
    expect_passed(grade_code(export / "trial", handed_in | {"trial.py": code}))


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('modules = ["helper"]', "Did you mean 'helpers'"),
        ('modules = ["solution.py"]', "students must not get solution.py"),
        ('modules = ["."]', "inside the assignment"),
        ('stand_ins = ["npfl"]', "Did you mean '_npfl'"),
        ("course.oldgym = true", "Did you mean 'old_gym'"),
        ("course.angle_range = 'wide'", "course.angle_range"),
    ],
)
def test_mistakes_in_the_keys_are_named(make_assignment, toml, message):
    with pytest.raises(CannotGrade, match=message):
        find_assignment(str(write_tree(make_assignment(RETURNS_TRUE, toml), HELPERS)))

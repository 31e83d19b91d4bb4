"""What of an assignment's tests goes into a handout, and into an export."""

import pytest
from support import verdicts, write_tree

from grader.assignment.loading import find_assignment
from grader.authoring.packing.freezing import freeze, freeze_public
from grader.errors import CannotGrade

DOUBLES = "def main(x): return 2 * x"
HELPER = "def doubles(test, x): return test.student.call('main', x) == 2 * x\n"
SHOWN = "@check\ndef shown(test): return all(doubles(test, x) for x in PUBLIC) and len(PUBLIC) == 2\n"
UNSEEN = "@check\ndef unseen(test): return all(doubles(test, x) for x in CASES)\n"
HIDE = "tests.unseen.hidden = true"


@pytest.fixture
def hand_out(make_assignment, grade_code, tmp_path):
    """Gives the verdicts of the handout's tests, having made sure that it does not hold the number 8128."""

    def run(checks, toml=HIDE, **files):
        frozen = freeze_public(find_assignment(str(make_assignment(checks, toml, **files)))).files()
        assert [name for name, content in frozen.items() if b"8128" in content and name.startswith("trial")] == []
        return verdicts(grade_code(write_tree(tmp_path, frozen) / "trial", DOUBLES))

    return run


@pytest.mark.parametrize(
    "filling",
    [
        "for x in 8128, 8129:\n    CASES.append(x)",
        "CASES.extend([8128])",
        "CASES += [8128]",
        "for x in 1, 2:\n    OTHER.append(x)\n    CASES.append(8128 + x)",
        "def fill():\n    CASES.append(8128)\nfill()",
        "def fill(cases):\n    cases.append(8128)\nfill(CASES)",
        "import bisect\nbisect.insort(CASES, 8128)",
        "while len(CASES) < 2:\n    CASES.append(8128)",
        "try:\n    CASES.append(8128)\nfinally:\n    pass",
        "assert 8128 not in CASES",
        "if __name__ == '__main__':\n    print(8128)",
    ],
)
def test_statements_that_fill_hidden_cases_stay_behind(hand_out, filling):
    public = "PUBLIC, OTHER = [], []\nfor x in 1, 2:\n    PUBLIC.append(x)\n"
    assert hand_out(f"{HELPER}{public}CASES = []\n{filling}\n{SHOWN}{UNSEEN}") == {"shown": "passed"}


def test_one_loop_may_fill_public_and_hidden_cases(hand_out):
    loop = "PUBLIC = []\nCASES = []\nfor x in 1, 2:\n    PUBLIC.append(x)\n    CASES.append(8128 * x)\n"
    assert hand_out(HELPER + loop + SHOWN + UNSEEN) == {"shown": "passed"}


def test_a_loop_in_a_helper_module_stays_behind(hand_out):
    inputs = "PUBLIC = [1, 2]\nCASES = []\nfor x in [8128]:\n    CASES.append(x)"
    assert hand_out("from inputs import CASES, PUBLIC\n" + HELPER + SHOWN + UNSEEN, inputs=inputs) == {
        "shown": "passed"
    }


@pytest.mark.parametrize(
    "importing",
    [
        "import inputs\nPUBLIC = inputs.SMALL",
        "import inputs as data\nPUBLIC = data.SMALL",
        "from inputs import SMALL as PUBLIC",
        "from inputs import *\nPUBLIC = SMALL",
        "import inputs\nPUBLIC = getattr(inputs, 'SMALL')",
    ],
)
def test_a_helper_module_keeps_what_is_taken_from_it(hand_out, importing):
    checks = f"{importing}\nfrom inputs import CASES\n{HELPER}{SHOWN}{UNSEEN}"
    assert hand_out(checks, inputs="SMALL = [1, 2]\nCASES = [8128]") == {"shown": "passed"}


def test_a_loop_in_a_pytest_file_stays_behind(hand_out):
    tests = """
        import pytest
        CASES = []
        for x in [8128]:
            CASES.append(x)
        @pytest.fixture
        def two(): return 2
        class TestAll:
            def test_shown(self, student, two, x=2): assert student.main(two) == 2 * x
            @pytest.mark.hidden
            @pytest.mark.parametrize("x", CASES)
            def test_unseen(self, student, x): assert student.main(x) == 2 * x
    """
    assert hand_out("", "", test_it=tests) == {"TestAll.shown": "passed"}


def test_a_call_that_prepares_all_tests_goes_along(hand_out):
    checks = """
        import builtins
        def prepare(): builtins.setattr(shown.function, "ready", True)
        @check
        def shown(test): return shown.function.ready
        prepare()
    """
    assert hand_out(checks, "") == {"shown": "passed"}


def test_parametrised_and_imported_checks_are_kept_apart(hand_out):
    checks = """
        from more import doubles, imported, imported_unseen
        check(doubles, name="small", cases=[1])
        check(doubles, name="unseen", cases=[8128])
        for x in [3]:
            @check(name=f"of_{x}")
            def _(test, x=x): return doubles(test, x)
        for x in [8128]:
            @check(name="large")
            def _(test, x=x): return doubles(test, x)
    """
    more = f"from grader.api import check\n{HELPER}@check\ndef imported(test): pass\n"
    more += "@check\ndef imported_unseen(test): return doubles(test, 8128)"
    toml = f"{HIDE}\ntests.large.hidden = true\ntests.imported_unseen.hidden = true"
    assert hand_out(checks, toml, more=more) == dict.fromkeys(["imported", "small[1]", "of_3"], "passed")


@pytest.mark.parametrize(
    ("checks", "hidden"),
    [
        ("@check(cases=[1, 8128])\ndef one(test, x): pass", "one[2]"),
        ("for x in 1, 8128: check(lambda test: None, name=f'of_{x}')", "of_8128"),
    ],
)
def test_hidden_cases_among_public_ones_are_refused(hand_out, checks, hidden):
    with pytest.raises(CannotGrade, match="both public and hidden"):
        hand_out(checks, f"tests.'{hidden}'.hidden = true")


def test_an_export_keeps_inherited_tests_and_their_helpers_apart(make_assignment, grade_code, tmp_path):
    checks = "from helper import SCORE\n@check\ndef kept(test): return SCORE\n@check\ndef replaced(test): return SCORE"
    base = make_assignment(checks, helper="SCORE = 0.25")
    extension = {
        "assignment.toml": "extends = '../trial'",
        "checks.py": "from grader.api import check\nfrom helper import SCORE\n@check\ndef replaced(test): return SCORE",
        "helper.py": "SCORE = 0.75",
    }
    files = freeze(find_assignment(str(write_tree(base.parent / "ours", extension)))).files()
    results = grade_code(write_tree(tmp_path, files) / "ours", DOUBLES).test_results
    assert {result.test_name: result.score for result in results} == {"kept": 0.25, "replaced": 0.75}

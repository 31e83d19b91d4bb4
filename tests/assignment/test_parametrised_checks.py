"""Several tests from one function."""

import pytest
from support import verdicts

from grader.assignment.loading import find_assignment
from grader.errors import CannotGrade

SQUARES = "def main(x): return x * x"
DOUBLES = 'return test.student.call("main", x) == 2 * x'


@pytest.mark.parametrize(
    ("checks", "names"),
    [
        (f"@check(cases={{'two': 2, 'three': 3}})\ndef one(test, x): {DOUBLES}", ["one[two]", "one[three]"]),
        (f"@check(cases=range(2, 4))\ndef one(test, x): {DOUBLES}", ["one[1]", "one[2]"]),
        (f"for x in 2, 3:\n @check(name=f'of_{{x}}')\n def one(test, x=x): {DOUBLES}", ["of_2", "of_3"]),
        (
            f"from functools import partial\ndef one(test, x): {DOUBLES}\n"
            "for x in 2, 3: check(partial(one, x=x), name=f'of_{x}')",
            ["of_2", "of_3"],
        ),
        (f"def make(x):\n @check\n def one(test): {DOUBLES}\n return one\na = make(2)\nb = make(3)", ["a", "b"]),
        (f"for x in 2, 3:\n def one(test, x=x): {DOUBLES}\n globals()[f'of_{{x}}'] = check(one)", ["of_2", "of_3"]),
    ],
)
def test_each_case_is_a_test(make_assignment, grade_code, checks, names):
    report = grade_code(make_assignment(checks), SQUARES)
    assert list(verdicts(report).items()) == [(names[0], "passed"), (names[1], "wrong")]


def test_cases_have_titles_settings_and_their_place_in_the_file(make_assignment):
    checks = """
        @check
        def first(test): pass
        check(lambda test: None, name="second", title="Comes second")
        @check(cases={"a": 1, "b": 2})
        def third(test, case):
            '''Adds.'''
    """
    tests = find_assignment(str(make_assignment(checks, "tests.third.weight = 2\ntests.'third[b]'.weight = 5"))).tests
    assert [(name, case.check.title, case.settings.weight) for name, case in tests.items()] == [
        ("first", "first", 1),
        ("second", "Comes second", 1),
        ("third[a]", "Adds (a)", 2),
        ("third[b]", "Adds (b)", 5),
    ]


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        ("for x in 1, 2:\n @check\n def one(test, x=x): pass", "line 3: this makes several tests .* 'one'.*name="),
        ("for x in 1, 2:\n @check(name='same')\n def one(test): pass", "several tests with the name 'same'"),
        ("for x in 1, 2:\n @check(name=f'of_{x}')\n def one(test): print(x)", "'x' changes .* `x=x`"),
        ("@check(cases=[1])\ndef one(test): pass", "takes two arguments"),
        ("@check(cases=[])\ndef one(test, case): pass", "at least one case"),
        ("@check(name='a b')\ndef one(test): pass", "letters, digits and _"),
    ],
)
def test_cases_that_would_be_lost_or_alike_are_refused(make_assignment, checks, message):
    with pytest.raises(CannotGrade, match=message):
        find_assignment(str(make_assignment(checks)))

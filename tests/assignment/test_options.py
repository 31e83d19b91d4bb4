"""[options], declared with `Option` or simply read from `test.options`."""

import pytest
from support import verdicts, write_tree

from grader.assignment.loading import find_assignment
from grader.authoring.packing.freezing import freeze_public
from grader.errors import CannotGrade

DECLARED = """
    from typing import Literal
    from grader.api import Option
    SIZE = Option("size", int, default=3, minimum=1)
    IN_PLACE = Option("in_place", bool, default=False)
    TIES = Option("ties", Literal["first", "any"], default="any")

    @check
    def only(test):
        test.note(repr((SIZE.of(test), IN_PLACE.of(test), TIES.of(test))))
"""
MAIN = "def main(): pass"


def reading(expression):
    return f"@check\ndef only(test):\n    test.note(repr({expression}))"


@pytest.mark.parametrize(
    ("checks", "options", "seen"),
    [
        (DECLARED, "", "(3, False, 'any')"),
        (DECLARED, "Size = 5\nIn-Place = true\nties = 'first'", "(5, True, 'first')"),
        (reading("test.options.get('in_place', False)"), "In_Place = true", "True"),
        (reading("test.options['in_' + 'place']"), "In_Place = true", "True"),
        (reading("(test.options['n'], test.options['N'])"), "n = 1\nN = 2", "(1, 2)"),
        (reading("test.options.get('bar_2', 0)"), "bar_1 = 1", "0"),
        (reading("dict(**test.options)"), "size = 1", "{'size': 1}"),
    ],
)
def test_a_check_gets_what_is_set(make_assignment, grade_code, checks, options, seen):
    [result] = grade_code(make_assignment(checks, f"[options]\n{options}"), MAIN).test_results
    assert (result.verdict, result.message) == ("passed", seen)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("options.size = '3'", "'options.size': Expected a whole number, got text"),
        ("options.size = 0", "'options.size': Expected a whole number >= 1"),
        ("options.ties = 'last'", "'options.ties'.*'last'"),
        ("options.inplace = true", "no check reads 'options.inplace'. Did you mean 'in_place'"),
        ("options.colour = 1", "no check reads 'options.colour'"),
        ("options = {size = 1, Size = 2}", "'options.Size' is given twice"),
        ("editions.spring.options.size = 0.5", "'options.size': Expected a whole number"),
    ],
)
def test_what_differs_from_the_declarations_is_refused(make_assignment, toml, message):
    with pytest.raises(CannotGrade, match=message):
        find_assignment(str(make_assignment(DECLARED, toml)))


@pytest.mark.parametrize("files", [{"checks": "from helper import size\n" + reading("size(test)")}, {"checks": ""}])
def test_a_helper_module_declares_for_checks_and_pytest_files(make_assignment, files):
    helper = "from grader.api import Option\nSIZE = Option('size', int)\ndef size(test): return SIZE.of(test)"
    if not files["checks"]:
        files = files | {"test_it": "from helper import size\ndef test_one(grading): size(grading)"}
    with pytest.raises(CannotGrade, match="Expected a whole number"):
        find_assignment(str(make_assignment(toml="options.size = true", helper=helper, **files)))


def test_an_extension_may_set_what_its_base_reads_without_declaring(make_assignment, grade_code):
    base = make_assignment(reading("test.options.get('size', 3)"), "options.colour = 'red'")
    write_tree(base.parent, {"good/assignment.toml": "extends = '../trial'\noptions.size = 4"})
    write_tree(base.parent, {"bad/assignment.toml": "extends = '../trial'\noptions.color = 'blue'"})
    assert grade_code(base.parent / "good", MAIN).test_results[0].message == "4"
    with pytest.raises(CannotGrade, match="Did you mean 'colour'"):
        find_assignment(str(base.parent / "bad"))


@pytest.mark.parametrize("read", ['test.options[f"bar_{level}"]', "BARS[level].of(test)"])
def test_a_handout_keeps_the_options_with_computed_names_that_it_needs(make_assignment, grade_code, tmp_path, read):
    declared = 'BARS = {level: Option(f"bar_{level}", int) for level in (1, 2)}' if "BARS" in read else ""
    checks = f"""
        from grader.api import Option
        {declared}
        def reaches(test, level):
            return test.student.call("main") >= {read}
        @check
        def easy(test): return reaches(test, 1)
        @check
        def hard(test): return reaches(test, 2)
    """
    toml, solution = "options = {bar_1 = 10, bar_2 = 8128}\ntests.hard.hidden = true", "def main(): return 9000"
    frozen = freeze_public(find_assignment(str(make_assignment(checks, toml, solution=solution))))
    assert frozen.spec.options == {"bar_1": 10}
    assert verdicts(grade_code(write_tree(tmp_path, frozen.files()) / "trial", solution)) == {"easy": "passed"}

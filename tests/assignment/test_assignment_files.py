"""assignment.toml and checks.py as an instructor types them, mistakes included."""

import subprocess
import sys
import textwrap
import unicodedata

import pytest
from support import RETURNS_TRUE, example, rlgrade, verdicts, write_tree

from grader import api
from grader.assignment.loading import find_assignment
from grader.authoring.packing.freezing import freeze
from grader.errors import CannotGrade

THRESHOLD_CHECK = "from grader.api import reach_threshold\n@check\ndef only(test): reach_threshold(test, None)"


@pytest.fixture
def extend(tmp_path):
    def make(base, toml="", edition="", **files):
        sources = {f"{name}.py": textwrap.dedent(text) for name, text in files.items()}
        write_tree(tmp_path / "ours", {"assignment.toml": f'extends = "{base}"\n{textwrap.dedent(toml)}', **sources})
        return find_assignment(f"{tmp_path / 'ours'}{edition}")

    return make


def test_an_extension_states_only_what_differs(extend, grade_code):
    toml = """
        points = 20
        limits.memory_mb = 900
        scoring.threshold = 30
        tests.averaging.weight = 7
        tests.exploration.hidden = true
    """
    ours, base = extend("bandits", toml), find_assignment("bandits")
    assert (ours.spec.title, ours.spec.file, ours.spec.scoring.threshold) == (base.spec.title, "bandits.py", 30)
    assert (ours.spec.limits.cpu_seconds, ours.spec.limits.memory_mb) == (5, 900)
    assert [ours.tests[name].settings.weight for name in ("averaging", "constant_step")] == [7, 3]
    assert set(base.public_tests) - set(ours.public_tests) == {"exploration"}
    assert ours.tests["exploration"].settings.requires_any == ("averaging", "constant_step")
    assert grade_code(ours.folder, example("bandits/solution.py")).points == 20


def test_an_extension_adds_and_replaces_tests(extend, grade_code):
    checks = """
        from grader.api import check
        @check
        def extra(test): return 0
        @check
        def averaging(test): return 0.5
    """
    ours = extend("bandits", "tests.extra.hidden = true", checks=checks)
    assert list(ours.tests) == [*find_assignment("bandits").tests, "extra"]
    assert "extra" not in ours.public_tests
    report = grade_code(ours.folder, example("bandits/solution.py"), ["averaging", "constant_step", "extra"])
    assert [result.score for result in report.test_results] == [0.5, 1, 0]
    exported = write_tree(ours.folder.parent / "exported", freeze(ours).files()) / "ours"
    assert grade_code(exported, example("bandits/solution.py"), ["averaging"]).score == 0.5


def test_an_extension_moves_the_bar(extend):
    assert extend("monte_carlo", "options.Threshold = 450").spec.options == {"threshold": 450, "pretrained": True}


@pytest.mark.parametrize(
    ("toml", "edition", "points", "old_gym"),
    [
        ("", "", 4, False),
        ("", "@2020", 6, True),
        ("points = 9", "@2020", 9, True),
        ("editions.2020.points = 8", "@2020", 8, True),
        ("editions.2020.points = 8", "@2021", 5, True),
        ("editions.Spring.points = 2", "@spring", 2, False),
    ],
)
def test_an_extension_has_its_own_editions_and_those_of_its_base(extend, toml, edition, points, old_gym):
    spec = extend("monte_carlo", toml, edition).spec
    assert (spec.points, spec.course.get("old_gym", False)) == (points, old_gym)


def test_a_folder_can_be_extended(extend, tmp_path):
    write_tree(tmp_path / "first", {"assignment.toml": 'extends = "bandits"\npoints = 11'})
    assert extend("../first").spec.points == 11


@pytest.mark.parametrize(
    ("base", "toml", "edition", "message"),
    [
        ("bandit", "", "", "'extends': There is no assignment 'bandit'. Did you mean 'bandits'"),
        (".", "", "", "leads back"),
        ("bandits@2020", "", "", "grade with ours@2020"),
        ("bandits", "editions.spring = {}", "@2019", "ours has no edition '2019'. It has 2020, 2021, spring"),
        ("bandits", "options.threshold = 1", "", "no check reads 'options.threshold'"),
        ("monte_carlo", "options.treshold = 1", "", "no check reads 'options.treshold'. Did you mean 'threshold'"),
        ("monte_carlo", "editions.2020.options.treshold = 1", "", "no check reads 'options.treshold'"),
        ("monte_carlo", "threshold = 450", "", r"It belongs under \[options\] or under \[scoring\]"),
        ("policy_iteration", "options.any_tie = 'no'", "", "'options.any_tie': Expected true or false"),
    ],
)
def test_mistakes_in_an_extension(extend, base, toml, edition, message):
    with pytest.raises(CannotGrade, match=message):
        extend(base, toml, edition)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("entyr = 'f'", "unknown key 'entyr'. Did you mean 'entry'?"),
        ("entry = 'my function'", "'entry': This is not a valid name."),
        ("[limits]\ncpu_second = 1", "unknown key 'limits.cpu_second'. Did you mean 'cpu_seconds'?"),
        ("[limits]\nentry = 'f'", "'limits.entry'. It belongs above the first [heading]."),
        ("memory_mb = 500", "It belongs under [limits]."),
        ("[limits]\ncpu_seconds = '5 s'", "'limits.cpu_seconds': Expected a number, got text in quotes."),
        ("[limits]\ncpu_seconds = nan", "'limits.cpu_seconds': Expected a number > 0"),
        ("[limits]\ncpu_seconds = 1,5", "(at line 4, column 16)\n    cpu_seconds = 1,5\n"),
        ("limits = 5", "Start it with a line [limits]."),
        ("Points = 3", "'Points' is given twice."),
        ("[tests.work]\nhidden = true", "[tests.work] matches no test. Did you mean 'works'?"),
        ("[tests.works]\nhidden = True", "true and false are lower case"),
        ("[tests.works]\nweight = 0", "every test weighs 0"),
        ("[tests.works]\nweight = -1", "'tests.works.weight': Expected a number >= 0"),
        (
            "[tests.works]\npoints = 2",
            "'tests.works.points'. It belongs above the first [heading]. Here, give a 'weight'.",
        ),
        ("[tests.works]\nrequires_any = ['works']", "'works' is no earlier test."),
        ("[scoring]\ncalculator = 'weigthed'", "Did you mean 'weighted'?"),
        ("[scoring]\nexpression = 'works'", "go together"),
        ("[scoring]\ncalculator = 'expression'\nexpression = 'work'", "Did you mean 'works'?"),
    ],
)
def test_a_mistake_in_assignment_toml_gets_its_key_and_a_hint(make_assignment, toml, message):
    folder = make_assignment(RETURNS_TRUE, toml)
    with pytest.raises(CannotGrade) as refusal:
        find_assignment(str(folder))
    assert str(refusal.value).startswith(str(folder / "assignment.toml"))
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("pretrained = 'false'", "'options.pretrained': Expected true or false"),
        ("pre_trained = false", "Did you mean 'pretrained'"),
        ("threshold = nan", "'options.threshold': Expected a number"),
        ("evaluation_episodes = 0", "'options.evaluation_episodes': Expected a whole number >= 1"),
    ],
)
def test_the_options_of_a_threshold_are_checked(make_assignment, options, message):
    with pytest.raises(CannotGrade, match=message):
        find_assignment(str(make_assignment(THRESHOLD_CHECK, f"[options]\n{options}")))


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        ("@check\ndef one(test)\n    pass", "checks.py, line 3: SyntaxError: expected ':'"),
        ("@chekc\ndef one(test): pass", "checks.py, line 2: NameError: .* Did you mean 'check'"),
        ("@check('one')\ndef one(test): pass", "checks.py, line 2: TypeError: .*Write a bare @check"),
        ("@check(points=2)\ndef one(test): pass", "checks.py, line 2: TypeError: .* Weights go in assignment.toml"),
        ("@check\ndef one(): pass", "checks.py, line 2: TypeError: .* one argument"),
        ("from grader.api import expect_values", "checks.py, line 2: ImportError: .* Did you mean 'expect_value'"),
        ("from rlgrade.api import check", "checks.py, line 2: ModuleNotFoundError: .* Import from grader.api"),
        ("from reference import learner", "Rename your reference.py"),
        ("@check\ndef one(test): pass\n@check\ndef one(test): pass", "line 4: line 2 already has a test 'one'"),
    ],
)
def test_a_mistake_in_checks_py_gets_its_line_and_a_hint(make_assignment, checks, message):
    with pytest.raises(CannotGrade, match=message):
        find_assignment(str(make_assignment(checks, reference="learner = None")))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("test.studnet.call('main')", "Did you mean 'student'?"),
        ("expect_value(test, None, 1)", "Add `from grader.api import expect_value`."),
        ("assert test.student.call('main')", "raise `Wrong`"),
        ("import helper", "Import it at the top of the file."),
        ("test.options['size']", "A check reads 'options.size', which assignment.toml does not set."),
    ],
)
def test_a_mistake_that_shows_while_grading_withholds_the_grade(make_assignment, grade_code, body, message):
    report = grade_code(make_assignment(f"@check\ndef one(test):\n    {body}", helper=""), "def main(): pass")
    assert report.points is None
    assert message in report.test_results[0].message


@pytest.mark.parametrize(("checks", "points", "message"), [("", 1, "has no tests"), (RETURNS_TRUE, 0, "'points'")])
def test_an_assignment_without_tests_or_points_grades_nobody(make_assignment, tmp_path, checks, points, message):
    write_tree(tmp_path, {"answer.py": "def main(): return True"})
    done = rlgrade("check", tmp_path / "answer.py", "-a", make_assignment(checks, points=points), "--format", "json")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_files_as_windows_saves_them(tmp_path, grade_code):
    toml = 'TITLE = "Návrat"\nPoints = 2\n[Limits]\nCPU-Seconds = 3\n[Tests."{}"]\nWeight = 4\n[Options]\nSize = 5\n'
    checks = "from grader.api import check\n@check\ndef součet(test):\n    'Sčítá.'\n    test.options['size']\n"
    files = {
        "Assignment.TOML": toml.format(unicodedata.normalize("NFD", "Součet")),
        "Checks.PY": checks,
        "Test_More.py": "def test_rozdíl(student):\n    assert student.main() == 'ž'\n",
    }
    folder = write_tree(tmp_path / "úkol 1", {name: "\ufeff" + t.replace("\n", "\r\n") for name, t in files.items()})
    assignment = find_assignment(str(folder))
    case = assignment.tests["součet"]
    assert (assignment.spec.title, case.check.title) == ("Návrat", "Sčítá")
    assert (case.settings.weight, case.limits.cpu_seconds) == (4, 3)
    assert verdicts(grade_code(folder, "def main(): return 'ž'")) == {"součet": "passed", "rozdíl": "passed"}


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["assignment.toml", "checks.py", "test_it.py"])
def test_a_file_in_another_encoding_is_named(make_assignment, name, encoding):
    folder = write_tree(make_assignment(RETURNS_TRUE), {name: "\n\n# Úkol\n".encode(encoding)})
    with pytest.raises(CannotGrade, match=f"{name} is not UTF-8 text. Save it as UTF-8."):
        find_assignment(str(folder))


def test_two_assignments_keep_their_helpers_apart(make_assignment, grade_code):
    checks = "from helper import SCORE\n@check\ndef one(test): return SCORE"
    folders = [make_assignment(checks, helper=f"SCORE = {score}") for score in (0.2, 0.7)]
    assert [grade_code(folder, "def main(): pass").points for folder in folders] == [2, 7]


def test_the_api_gives_what_it_declares_to_type_checkers():
    with open(api.__file__, encoding="utf-8") as source:
        declared = [line.split() for line in source if line.startswith("    from ")]
    assert {words[-1] for words in declared} == set(api.__all__)
    for _, module, *_, name in declared:
        assert getattr(api, name) is getattr(sys.modules[module], name)


def test_bandits_load_no_library_that_they_do_not_use():
    code = """
import sys
from grader.assignment.loading import find_assignment
find_assignment("bandits")
print(sorted({"numpy", "hypothesis", "gymnasium", "pytest", "scipy"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['numpy']\n"

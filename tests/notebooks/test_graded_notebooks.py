"""Notebooks through the whole grader, on a small assignment whose template is one."""

import json
import os

import msgspec
import pytest
from jupyter_files import notebook
from support import rlgrade

from grader.assignment.catalogue import BUNDLED
from grader.assignment.loading import find_assignment
from grader.authoring.mutation import mutate
from grader.authoring.packing import handout
from grader.authoring.packing.filling import write_files
from grader.authoring.verification import verify
from grader.errors import CannotGrade

CHECKS = """
@check
def doubles(test):
    if test.student.call("double", 3) != 6:
        raise Wrong("Twice 3 is 6.")

@check
def halves(test):
    if test.student.call("half", 8) != 4:
        raise Wrong("Half of 8 is 4.")
"""
DOUBLE, HALF = "def double(x):\n    return 2 * x", "def half(x):\n    return x / 2"
ENDLESS = "while True:\n    double(half(1))"
STUBS = "def double(x):\n    raise NotImplementedError", "def half(x):\n    raise NotImplementedError"
TEMPLATE = notebook(
    "md: # Task", "%matplotlib inline", *STUBS, outputs=[{"output_type": "stream", "name": "stdout", "text": "old"}]
)
RIGHT = notebook("md: # Mine", "%matplotlib inline\nimport no_such_package", DOUBLE, HALF, ENDLESS)


@pytest.fixture
def trial(make_assignment):
    folder = make_assignment(CHECKS, 'entry = ["double", "half"]')
    write_files(folder, {"template.ipynb": TEMPLATE, "solution.ipynb": RIGHT, "task.md": b"Double and halve."})
    return folder


@pytest.mark.parametrize(
    "files",
    [
        {"mine.ipynb": RIGHT},
        {"trial.ipynb": TEMPLATE, "Copy of trial (1).ipynb": RIGHT},
        {"trial.ipynb": RIGHT, "trial.py": f"# In[1]:\n{DOUBLE}\n{HALF}\n{ENDLESS}"},
        {"trial.ipynb": RIGHT, "notes.ipynb": b"{"},
        {"plain.py": f"{DOUBLE}\n{HALF}\n{ENDLESS}"},
        {
            "a/trial.ipynb": notebook(
                f"%%writefile mine.py\n{DOUBLE}", "import mine\nhalf = lambda x: mine.double(x) / 4"
            )
        },
        {"trial.ipynb": notebook("from helper import *", ENDLESS), "helper.py": f"{DOUBLE}\n{HALF}"},
        {"math.ipynb": notebook("import math", DOUBLE, "def half(x): return math.floor(x / 2)")},
    ],
)
def test_right_work_gets_full_points(grade_code, trial, files):
    report = grade_code(trial, files)
    assert (report.points, report.warnings) == (10, ())


def test_a_crash_gives_file_cell_and_line(grade_code, trial):
    report = grade_code(trial, {"mine.ipynb": notebook("md: Title", DOUBLE, "%%time\ndef half(x):\n    return x / 0")})
    passed, crashed = json.loads(msgspec.json.encode(report))["testResults"]
    assert (crashed["file"], crashed["cell"], crashed["line"]) == ("mine.ipynb", 3, 3)
    assert "mine.ipynb, cell 3, line 3, in half\n    return x / 0" in crashed["message"]
    assert (passed["verdict"], passed["cell"], passed["line"]) == ("passed", 2, 1)


def test_a_crash_in_a_written_file_is_found_in_its_cell(grade_code, trial):
    cells = DOUBLE, "%%writefile mine.py\ndef half(x):\n    return x / 0", "from mine import half"
    result = grade_code(trial, {"trial.ipynb": notebook(*cells)}).test_results[1]
    assert (result.file, result.cell, result.line) == ("trial.ipynb", 2, 3)


def test_an_unfinished_cell_costs_only_its_names(grade_code, trial):
    report = grade_code(trial, {"trial.ipynb": notebook("def double(x):\n    y = # here", HALF)})
    broken = report.test_results[0]
    assert (report.points, broken.diagnosis_name, broken.cell, broken.line) == (5, "syntax_error", 1, 2)
    assert "The other cells are still graded" in broken.diagnosis


def test_a_failure_mentions_a_needed_statement_that_raised(grade_code, trial):
    cells = "scale = {'by': 1}\nscale['by'] = int('two')", "def double(x): return scale['by'] * x", HALF
    wrong, passed = grade_code(trial, {"trial.ipynb": notebook(*cells)}).test_results
    assert "cell 1, line 2" in wrong.message and "ValueError" in wrong.message
    assert passed.message == ""


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"trial.ipynb": RIGHT[:-50]}, "cut off"),
        ({"trial.ipynb": TEMPLATE, "mine.ipynb": b""}, "empty"),
        ({"trial.ipynb": notebook(DOUBLE, "two = double(1)", "def half(x): return x / two")}, "`two`"),
        ({"trial.ipynb": notebook("import no_such as n", DOUBLE, "def half(x): return n.half(x)")}, "no_such"),
    ],
)
def test_doubt_is_withheld_with_its_cause(grade_code, trial, files, cause):
    report = grade_code(trial, files)
    assert report.points is None
    assert cause in report.initiation_outputs + "".join(result.message for result in report.test_results)


def test_the_untouched_handout_is_known_as_the_template(grade_code, trial, monkeypatch):
    monkeypatch.setattr(handout, "build_wheel", lambda *_: ("rlgrade.whl", b""))
    given = handout.make_handout(find_assignment(str(trial))).files["trial.ipynb"]
    assert b'"old"' not in given
    assert "This is the template" in grade_code(trial, {"trial.ipynb": given}).test_results[0].diagnosis


@pytest.mark.parametrize("leftover", ["get_ipython().system('ls')", "!echo ready", "from google.colab import files"])
def test_an_assignment_with_main_takes_exports_and_notebooks(grade_code, leftover):
    code = f"{leftover}\n{(BUNDLED / 'bandits/solution.py').read_text()}"
    first = find_assignment("bandits").public_tests[:1]
    for files in ({"bandits.py": code}, {"bandits.ipynb": notebook(code)}):
        assert grade_code("bandits", files, first).test_results[0].verdict == "passed"


def test_debugging_prints_to_the_terminal(trial, tmp_path):
    cells = "%%writefile made.py\nn = 2", "import made\ndef double(x):\n    print('I am here')\n    return made.n * x"
    write_files(tmp_path, {"mine.ipynb": notebook(*cells, ENDLESS)})
    done = rlgrade("check", tmp_path / "mine.ipynb", "-a", trial, "--test", "doubles", "--debug")
    assert done.returncode == 0 and "I am here" in done.stdout
    assert os.listdir(tmp_path) == ["mine.ipynb"]


def test_a_single_notebook_brings_the_files_beside_it(trial, tmp_path):
    cells = "%ls\nfrom helper import double", "two = int(open('two.txt').read())\ndef half(x): return x / two"
    write_files(tmp_path, {"mine.ipynb": notebook(*cells), "helper.py": DOUBLE.encode(), "two.txt": b"2"})
    assert rlgrade("check", tmp_path / "mine.ipynb", "-a", trial).returncode == 0


def test_verify_and_mutate(trial):
    wrong = notebook("md: # Diagnosis: a heading", "# fails: doubles, halves\ndouble = half = lambda x: x")
    solution = notebook("md: Title", DOUBLE, "def half(x):\n    unused = 1\n    return x / 2", ENDLESS)
    write_files(trial, {"wrong/same.ipynb": wrong, "accepted/messy.ipynb": RIGHT, "solution.ipynb": solution})
    assignment = find_assignment(str(trial))
    verification = verify(assignment, 1, 1)
    assert not verification.problems
    assert set(verification.reports) == {"solution.ipynb", "template.ipynb", "wrong/same.ipynb", "accepted/messy.ipynb"}
    mutation = mutate(assignment, 1)
    assert len(mutation.survivors) < mutation.count
    assert str(mutation.place_of(mutation.survivors[0])) == "solution.ipynb, cell 3, line 2"


def test_a_template_must_be_of_the_kind_that_students_get(make_assignment, monkeypatch):
    monkeypatch.setattr(handout, "build_wheel", lambda *_: ("rlgrade.whl", b""))
    folder = make_assignment(CHECKS, 'file = "trial.ipynb"', template=DOUBLE)
    with pytest.raises(CannotGrade, match="template.py as trial.ipynb"):
        handout.make_handout(find_assignment(str(folder)))


def test_the_check_cell_in_a_real_kernel(trial, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setattr(handout, "build_wheel", lambda *_: ("rlgrade.whl", b""))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    write_files(tmp_path, handout.make_handout(find_assignment(str(trial))).files)
    work = nbformat.read(tmp_path / "trial.ipynb", as_version=4)
    nbformat.validate(work)
    work.cells[2].source = ""
    work.cells[3].source, work.cells[4].source = DOUBLE, "def half(x): return x"
    nbformat.write(work, tmp_path / "trial.ipynb")
    nbclient.NotebookClient(work, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    [shown] = (output.data for output in work.cells[-1].outputs)
    assert "half(8)" in shown["text/plain"] and "5 / 10" in shown["text/plain"]
    assert "half(8)" in shown["text/html"] and "trial.ipynb was last saved" in shown["text/html"]

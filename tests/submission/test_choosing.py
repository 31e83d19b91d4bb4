"""Which file is graded."""

import json
from pathlib import Path

import pytest
from handing_in import MAIN, PARSER, PLOT, RIGHT, SIGNED_TEMPLATE, TEMPLATE, WRONG, as_bytes, as_tar, as_zip
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import example, write_tree

from grader.assignment.loading import find_assignment
from grader.authoring.packing.filling import write_files
from grader.authoring.packing.freezing import freeze, freeze_public
from grader.grading.job import Job, run_job
from grader.grading.summary import summarise
from grader.reports import FORMATS, render
from grader.submission.choosing import choose_solution
from grader.submission.files import Ambiguous, Refused
from grader.submission.submission import Submission, read_submission
from grader.submission.wanted import Wanted, wanted_by

NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": RIGHT}]})
OTHER_TEMPLATE = "def main(env, args):\n    for _ in range(9):\n        action = ...\n        env.step(action)\n"


def choice(files, assignment="bandits"):
    return choose_solution(Submission("ada", as_bytes(files)), wanted_by(find_assignment(str(assignment))))


def graded(submission, launcher):
    assignment, tests = find_assignment("bandits"), ("averaging",)
    return summarise(assignment, "ada", tests, run_job(Job(assignment, submission, tests, "tests"), launcher))


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"bandits.py": TEMPLATE, "bandits_final.py": RIGHT}, "bandits_final.py"),
        ({"bandits.py": SIGNED_TEMPLATE, "src/main.py": RIGHT}, "src/main.py"),
        ({"bandits.py": TEMPLATE.replace("default=0.1", "default=0.2"), "hw.py": RIGHT}, "hw.py"),
        ({"bandits.py": OTHER_TEMPLATE, "hw.py": RIGHT}, "hw.py"),
        ({"bandits.py": TEMPLATE, "bandits.ipynb": NOTEBOOK}, "bandits.ipynb"),
        ({"bandits.py": TEMPLATE, "hw.py": f"from bandits import parser\n{MAIN}"}, "hw.py"),
        ({"bandits.py": f"{TEMPLATE}from agent import main", "agent.py": MAIN}, "bandits.py"),
        ({"bandits.py": TEMPLATE, "hw.py": RIGHT.replace("def main", "def run") + "globals()['main'] = run"}, "hw.py"),
        ({"bandits.py.txt": RIGHT, "plot.py": PLOT}, "bandits.py.txt"),
        ({"hw.py": RIGHT.encode("utf-16"), "plot.py": PLOT}, "hw.py"),
        ({"hw.py": f"# Žluťoučký kůň úpěl ódy\n{RIGHT}".encode("cp1250"), "plot.py": PLOT}, "hw.py"),
        ({"hw.py": f"{PARSER}from agent import main", "agent.py": MAIN}, "hw.py"),
        ({"hw.py": f"{PARSER}from agent import *", "agent.py": MAIN}, "hw.py"),
        ({"hw.py": f"{PARSER}import agent\nmain = agent.main", "agent.py": MAIN}, "hw.py"),
        ({"hw.py": f"{PARSER}import agent\ndef main(e, a): return agent.main(e, a)", "agent.py": MAIN}, "hw.py"),
        ({"hw.py": RIGHT, "experiment.py": "from hw import *\nwhile True: pass"}, "hw.py"),
        ({"hw.py": RIGHT, "notes.py": 'TEXT = """\ndef main(env, args):\n"""'}, "hw.py"),
        ({"hw.py": RIGHT, "test_hw.py": "from unittest import main", "broken.py": "def plot(:"}, "hw.py"),
        ({"hw.py": RIGHT, "copy/hw (1).py": f"{RIGHT}# the same\n"}, "hw.py"),
        ({"bandits.py": RIGHT, "monte_carlo.py": example("monte_carlo/solution.py")}, "bandits.py"),
        ({"a/hw.py": f"import util\n{RIGHT}", "b/hw.py": f"import util\n{RIGHT}", "b/util.py": ""}, "b/hw.py"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_work_is_graded_and_named(grade_code, files, chosen):
    report = grade_code("bandits", as_bytes(files), ["averaging"])
    assert (report.score, report.graded_file) == (1, chosen)


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"bandits.py": WRONG, "bandits (1).py": RIGHT}, "bandits (1).py, bandits.py"),
        ({"bandits.py": WRONG, "new.py": RIGHT.replace("total = 0", "total = = 0")}, "bandits.py, new.py"),
        ({"bandits.py": TEMPLATE, "work.rar": "Rar!"}, "work.rar"),
        ({"bandits.py": WRONG, "work.7z": "7z"}, "work.7z"),
        ({"bandits.py": WRONG, "final.txt": RIGHT}, "final.txt"),
        ({"plot.py": "", "bandits.py.bak": RIGHT}, "bandits.py.bak"),
        ({"bandits.py": TEMPLATE, "hw.py": "from agent import main"}, "`agent`"),
        ({"bandits.py": "from util import *", "util.py": WRONG, "util (1).py": RIGHT}, "util (1).py"),
        ({"hw.py": f"import util\n{RIGHT}", "util.py": "1 / 0", "util (1).py": ""}, "util (1).py"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_doubt_withholds_the_grade_and_names_the_files(grade_code, files, named):
    report = grade_code("bandits", files, ["averaging"])
    assert (report.points, report.status) == (None, "ambiguous")
    assert named in report.why_withheld


def test_what_is_unopened_matters_only_if_points_are_lost_and_it_could_be_code(grade_code):
    assert grade_code("bandits", {"bandits.py": RIGHT, "report.rar": "Rar!"}, ["averaging"]).score == 1
    harmless = {"bandits.py": WRONG, "bandits.py~": RIGHT, "README.md": RIGHT, "q.pkl.gz": "", "report.pdf": ""}
    assert grade_code("bandits", harmless, ["averaging"]).score == 0


@pytest.mark.parametrize("template", [TEMPLATE, SIGNED_TEMPLATE], ids=["untouched", "signed"])
def test_the_template_is_called_the_template(grade_code, template):
    report = grade_code("bandits", {"bandits.py": template, "copy.py": TEMPLATE}, ["averaging"])
    assert report.points == 0
    assert report.test_results[0].explanation.startswith("This is the template")


@pytest.mark.parametrize("name", ["Main", "mian", "main2"])
def test_work_with_a_misspelt_entry_is_not_passed_over_for_the_template(name):
    files = {"bandits.py": TEMPLATE, "hw.py": RIGHT.replace("def main", f"def {name}")}
    assert choice(files).source.file == "hw.py"
    assert choice(files | {"bandits.py": WRONG}).source.file == "bandits.py"


def test_a_started_solution_is_not_called_the_template():
    assert not choice({"bandits.py": TEMPLATE.replace("action = 0", "action = 1")}).is_template
    one_done = example("rl_basics/template.py").replace("raise NotImplementedError", "return 1", 2)
    one_done = one_done.replace("return 1", "raise NotImplementedError", 1)
    files = {"rl_basics.py": example("rl_basics/template.py"), "mine.py": one_done}
    assert choice(files, "rl_basics").source.file == "mine.py"
    files["mine.py"] = "def incremental_mean(mean, reward, count): return mean + (reward - mean) / count"
    assert choice(files, "rl_basics").source.file == "mine.py"


def test_a_script_with_a_parser_does_not_stand_for_functions_that_need_none():
    files = {"mine.py": example("rl_basics/solution.py"), "demo.py": "from mine import *\nparser = None"}
    assert choice(files, "rl_basics").source.file == "mine.py"


@pytest.mark.parametrize("format_name", FORMATS)
def test_every_format_names_the_graded_file(grade_code, format_name):
    assert "my_work.py" in render(grade_code("bandits", {"my_work.py": RIGHT}, ["averaging"]), format_name)


def test_an_entry_may_be_a_class_or_one_of_several(make_assignment):
    template = "class Agent:\n    def act(self):\n        return 0\ndef argmax(values): pass\n"
    folder = make_assignment("@check\ndef only(test): pass", 'entry = ["Agent", "argmax"]', template=template)
    work = template.replace("return 0", "return 1")
    assert choice({"trial.py": template, "mine.py": work, "plot.py": PLOT}, folder).source.file == "mine.py"
    assert choice({"trial.py": template, "mine.py": "def argmax(v): return 0"}, folder).source.file == "mine.py"
    parts = {
        "all.py": "from a import Agent\nfrom b import argmax",
        "a.py": "class Agent: x = 1",
        "b.py": "argmax = max",
    }
    assert choice(parts, folder).source.file == "all.py"


@pytest.mark.parametrize("frozen_by", [freeze, freeze_public])
@pytest.mark.parametrize("name", ["bandits", "monte_carlo@2020"])
def test_handouts_and_exports_want_the_same(tmp_path, monkeypatch, frozen_by, name):
    assignment = find_assignment(name)
    frozen, wanted = frozen_by(assignment), wanted_by(assignment)
    write_files(tmp_path, frozen.files())
    monkeypatch.setattr("grader.submission.wanted.bundled_names", list)  # they carry no other assignment
    assert wanted.templates
    assert wanted_by(find_assignment(str(tmp_path / frozen.reference))) == wanted


@pytest.mark.parametrize(
    "code",
    [
        "x = " + "(" * 5000,
        "x = 1" + " + 1" * 2000,
        "x = " + "-" * 9000 + "1",
        "x = 0x" + "f" * 9000,
        "x = 1\n" * 300_000,
    ],
    ids=range(5),
)
def test_code_that_strains_the_parser_is_still_found(code):
    files = as_bytes({"a.py": f"{MAIN}{code}", "b.py": f"{MAIN}{code}", "c.py": ""})
    assert choose_solution(Submission("ada", files), Wanted(("main",), "hw.py")).source.file == "a.py"


def test_files_without_an_entry_are_refused_not_withheld():
    with pytest.raises(Refused, match="None of a.py, b.py defines `main`") as refusal:
        choice({"a.py": "x = 1", "b.py": "x = 2"})
    assert not isinstance(refusal.value, Ambiguous)


NAMES = st.sampled_from(["bandits", "bandits (1)", "bandits_final", "main", "hw1"])
FOLDERS = st.sampled_from(["", "", "src/", "old/", "my work/v1.2/"])


@st.composite
def solutions(draw, code):
    """One piece of work, in one or two files."""
    name, folder = draw(NAMES), draw(FOLDERS)
    parser, _, body = code.partition("def main")
    helper = f"import numpy as np\ndef main{body}"
    forms = [
        {f"{name}.py": code},
        {f"{name}.py.txt": code},
        {f"{name}.txt": code},
        {f"{name}.py": code.encode("utf-16")},
        {f"{name}.py": f"{parser}from agent import main", "agent.py": helper},
        {f"{name}.py": f"{parser}from .agent import main", "agent.py": helper, "__init__.py": ""},
        {
            f"{name}.py": f"{parser}import utils\ndef main(*a): return utils.run(*a)",
            "utils.py": helper.replace("main", "run"),
        },
    ]
    return {folder + file: content for file, content in draw(st.sampled_from(forms)).items()}


@st.composite
def clutter(draw):
    template = {f"{draw(NAMES)}.py": draw(st.sampled_from([TEMPLATE, SIGNED_TEMPLATE, OTHER_TEMPLATE]))}
    others = [{"plot.py": PLOT}, {"random.py": "1 / 0"}, {"notes.md": WRONG}, {"scratch.py": "def ("}, {"q.npy": "0"}]
    folder = draw(FOLDERS)
    return {folder + file: content for file, content in draw(st.sampled_from([template] * 4 + others)).items()}


@st.composite
def submissions(draw):
    extras = draw(st.lists(st.one_of(clutter(), clutter(), solutions(RIGHT), solutions(WRONG)), max_size=4))
    files = {}
    for number, part in enumerate([draw(solutions(RIGHT)), *extras]):
        packed = [{f"{number}.zip": as_zip(part)}, {f"{number}.tar.gz": as_tar(part)}, {f"{number}.rar": "Rar!"}]
        part = draw(st.sampled_from([part] * 4 + packed))
        folder = f"more{number}/" if files.keys() & part.keys() else ""
        files |= {folder + name: content for name, content in part.items()}
    return files


def test_a_right_solution_among_any_clutter_gets_full_points_or_is_withheld(shared_launcher, desk):
    checked = {}

    @settings(max_examples=50, suppress_health_check=[HealthCheck.too_slow])
    @given(submissions())
    def check(files):
        student = f"student{len(checked)}"
        folder = write_tree(Path("class", student), files)
        report = graded(read_submission(folder, student, with_neighbours=True), shared_launcher)
        checked[student] = "" if report.points is None else str(report.points)
        assert report.points in (3, None), report.test_results[0].explanation

    check()
    desk.run("grade", "class", "-a", "bandits", "--jobs=1")
    assert desk.points() == checked
    assert list(checked.values()).count("3") > len(checked) / 3  # withholding everything would pass the rest


def test_a_package_member_is_no_twin_of_a_helper(grade_code):
    solution = "import agent\n" + example("bandits/wrong/ignores_alpha.py")
    files = {"bandits.py": solution, "agent.py": "A = 1", "glue/__init__.py": "", "glue/agent.py": "B = 2"}
    assert grade_code("bandits", files, ["constant_step"]).test_results[0].verdict == "wrong"

"""A file that runs with plain Python runs here. Where it cannot, the report says why."""

import argparse
import errno
import os
from contextlib import closing

import pytest
from handing_in import RIGHT
from support import RETURNS_TRUE, write_tree

from grader.assignment.packages import pip_names, require_packages
from grader.errors import CannotGrade
from grader.sandbox.launcher import Launcher, Sandbox
from grader.sandbox.worker.allowances import _also_between_folders
from grader.sandbox.worker.arguments import namespace_for
from grader.submission.submission import read_submission

USES_X = "\ndef main(): return X == 1\n"


@pytest.fixture
def run(grade_code, make_assignment):
    def run(files, toml="", **options):
        return grade_code(make_assignment(RETURNS_TRUE, toml), files, **options)

    return run


PACKAGES = [
    {"hw/main.py": f"from .util import X{USES_X}", "hw/util.py": "X = 1", "hw/__init__.py": ""},
    {"hw/main.py": f"from hw.util import X{USES_X}", "hw/util.py": "from . import X", "hw/__init__.py": "X = 1"},
    {"my hw.2/main.py": f"from . import X{USES_X}", "my hw.2/__init__.py": "X = 1"},
    {"main.py": f"from .util import X{USES_X}", "util.py": "X = 1"},
    {"code/a/main.py": f"from ..b.util import X{USES_X}", "code/b/util.py": "X = 1"},
    {"code/main.py": f"from .util import X{USES_X}", "code/util.py": "X = 1", "code/__init__.py": ""},
    {"src/main.py": f"import sys; sys.path.append('..')\nfrom util import X{USES_X}", "util.py": "X = 1"},
    {"main.py": f"import sys; sys.path.append('lib')\nfrom util import X{USES_X}", "lib/util.py": "X = 1"},
    {"main.py": f"from util import X{USES_X}", "util.py": "X = 1".encode("utf-16")},
    {"main.py": f"from util import X{USES_X}", "util.py.txt": "X = 1"},
    {"main.py": f"from importlib import import_module\nX = import_module('grader').X{USES_X}", "grader.py": "X = 1"},
    {"main.py": f"from grader.deep import X{USES_X}", "grader/deep.py": "X = 1"},
    {"main.py": f"import reference.deep\nX = reference.deep.X{USES_X}", "reference/deep.py": "X = 1"},
    {"main.py": f"import glob\nX = len(glob.glob('q_*.npy')){USES_X}", "q_7.npy": ""},
    {"main.py": f"X = open('plots/a.txt', 'w').write('1'){USES_X}", "plots/.gitkeep": ""},
]


@pytest.mark.parametrize("files", PACKAGES, ids=range(len(PACKAGES)))
def test_packages_and_helpers_load_alike_from_a_folder_and_from_the_file(run, tmp_path, files):
    entry = next(iter(files))
    write_tree(tmp_path, files)
    for submission in (read_submission(tmp_path, ""), read_submission(tmp_path / entry, "", with_neighbours=True)):
        report = run(submission.files)
        assert report.score == 1, report.test_results[0].explanation


@pytest.mark.parametrize("name", ["utils", "reference", "grader", "random", "queue", "statistics", "numpy", "pickle"])
def test_a_helper_may_be_named_like_a_loaded_module(run, name):
    main = f"import {name}, helper\nfrom {name} import X\nassert helper.{name} is {name}\nimport email.utils{USES_X}"
    assert run({"main.py": main, "helper.py": f"import {name}", f"{name}.py": "X = 1"}).score == 1


def test_an_unused_file_hides_nothing_from_libraries_and_built_in_modules_come_first(run):
    main = "import fractions, sys, time\ndef main(): return bool(fractions.Fraction(1) and time.time() and sys.path)"
    assert run({"main.py": main, "decimal.py": "1 / 0", "time.py": "1 / 0"}).score == 1


def test_reload_runs_the_file_and_its_helpers_again(grade_code, make_assignment):
    folder = make_assignment("""
        @check
        def only(test):
            counts = [test.student.call("main"), test.student.call("main")]
            test.student.run(Program.reload)
            return float([*counts, test.student.call("main")] == [1, 2, 1])
    """)
    main = "from . import memory\ndef main():\n    memory.calls += 1\n    return memory.calls"
    assert grade_code(folder, {"main.py": main, "memory.py": "calls = 0"}).score == 1


BACKENDS = """
import matplotlib
matplotlib.use("TkAgg")
matplotlib.rcParams["backend"] = "MacOSX"
import matplotlib.pyplot as plt
plt.plot([1]); plt.switch_backend("QtAgg"); plt.figure(); plt.show()
"""
POOLS = """
import concurrent.futures, multiprocessing, multiprocessing.dummy, multiprocessing.pool
for make in (multiprocessing.pool.ThreadPool, multiprocessing.dummy.Pool, concurrent.futures.ThreadPoolExecutor):
    with make(2) as pool, multiprocessing.Lock():
        assert list(pool.map(abs, [-1])) == [1]
"""
MOVES = """
import os, pathlib
os.makedirs("a/b"); pathlib.Path("a/b/x").touch(); os.replace("a/b/x", "a/x"); pathlib.Path("a/b").rename("b")
assert os.listdir("a") == ["x"]
"""
FILES = """
import getpass, os, sqlite3
with sqlite3.connect(f"{getpass.getuser()}.db") as database:
    database.execute("CREATE TABLE steps (reward)")
os.truncate(f"{getpass.getuser()}.db", 0)
"""


@pytest.mark.parametrize("code", [BACKENDS, POOLS, MOVES, FILES], ids=["backends", "pools", "moves", "files"])
def test_ordinary_python_works(run, code):
    report = run(f"{code}def main(): return True")
    assert report.score == 1, report.test_results[0].explanation


def test_what_the_kernel_will_not_move_to_another_folder_is_copied(tmp_path):
    def as_under_the_first_landlock(source, target):
        if os.path.dirname(source) != os.path.dirname(target):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        os.replace(source, target)

    write_tree(tmp_path, {"a/file": "new", "a/folder/inner": "kept", "b/file": "old"})
    for name in ("file", "folder"):
        _also_between_folders(as_under_the_first_landlock)(tmp_path / "a" / name, tmp_path / "b" / name)
    left = {path.relative_to(tmp_path).as_posix(): path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
    assert left == {"b/file": "new", "b/folder/inner": "kept"}


FORBIDDEN = """
import multiprocessing, subprocess, sys
from multiprocessing.pool import ThreadPool
def refused(attempt):
    try:
        attempt()
    except PermissionError:
        return True
def main():
    open("own.txt", "w").close()
    ThreadPool(1).map(abs, [1])
    assert refused(lambda: subprocess.run([sys.executable, "-c", ""]))
    assert refused(lambda: open(OUTSIDE)) and refused(lambda: open(OUTSIDE, "w"))
    multiprocessing.Process(target=int).start()
"""


@pytest.mark.parametrize("portable", ["", "1"])
def test_what_grading_forbids_is_reported_on_every_system(run, monkeypatch, tmp_path, portable):
    monkeypatch.setenv("RLGRADE_PORTABLE", portable)
    outside = write_tree(tmp_path, {"outside.txt": ""}) / "outside.txt"
    with closing(Launcher(Sandbox(required=False))) as launcher:
        [result] = run(f"OUTSIDE = {str(outside)!r}{FORBIDDEN}", launcher=launcher).test_results
    assert (result.diagnosis_name, result.line, result.score) == ("denied", 14, None)


@pytest.mark.parametrize(
    ("flag", "declared", "given", "arrives"),
    [
        ("--x", {"action": "store_true", "default": True}, False, {"x": False}),
        ("--x", {"action": "store_false"}, True, {"x": True}),
        ("--x", {"action": argparse.BooleanOptionalAction, "default": True}, False, {"x": False}),
        ("--x", {"type": bool, "default": True}, False, {"x": False}),
        ("--x", {"action": "store_false", "dest": "other", "default": False}, False, {"other": True}),
        ("--x", {"type": str}, "2.0", {"x": "2.0"}),
        ("--x", {}, "-a b", {"x": "-a b"}),
        ("--x", {"type": float, "default": 0.9}, None, {"x": None}),
        ("--x", {"type": float, "required": True}, 5, {"x": 5.0}),
        ("--x", {"type": int}, 5.0, {"x": 5}),
        ("--x", {"type": int, "choices": [1]}, 2.5, {"x": 2.5}),
        ("--x", {"default": 0}, 0.25, {"x": 0.25}),
        ("--x", {"type": float, "dest": "other"}, -1e-9, {"other": -1e-9}),
        ("--x", {"type": lambda text: int(text) + 1}, 2.0, {"x": 3}),
        ("--x", {"nargs": "+", "type": int}, [1, 2], {"x": [1, 2]}),
        ("--ex", {"dest": "x", "default": 1}, 2, {"x": 2}),
        ("--xy", {"default": 1}, 2, {"xy": 1, "x": 2}),
    ],
)
def test_arguments_arrive_as_given(flag, declared, given, arrives):
    parser = argparse.ArgumentParser()
    parser.add_argument(flag, **declared)
    assert repr(vars(namespace_for(parser, {"x": given}))) == repr(arrives)


@pytest.mark.parametrize(
    "code",
    [
        RIGHT.replace("parser", "flags"),
        RIGHT.replace("def main(env, args)", "args = parser.parse_args()\ndef main(env, _)"),
    ],
    ids=["no parser", "parsed on import"],
)
def test_flags_reach_code_that_keeps_its_parser_elsewhere(grade_code, code):
    assert grade_code("bandits", code, ["averaging"]).score == 1


@pytest.mark.parametrize("code", ["import absent\ndef main(): pass", "def main():\n    import absent.part"])
def test_an_import_that_the_machine_lacks_withholds_the_grade(run, code):
    report = run(code)
    assert (report.points, report.status) == (None, "ambiguous")
    assert "`absent` is not installed" in report.why_withheld
    assert "install it with pip and grade again" in report.why_withheld


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"PK\x03\x04\0\0def main(env, args): pass", "a zip archive"),
        (b"{\\rtf1 def main(env, args):\\\n pass}", "a rich-text document"),
        (b"\n\n<!DOCTYPE html>\n<pre>\ndef main(env, args): pass", "a web page"),
    ],
)
def test_another_format_under_a_python_name_withholds_the_grade(grade_code, content, kind):
    report = grade_code("bandits", {"bandits.py": content}, ["averaging"])
    assert report.points is None
    assert f"bandits.py is {kind}" in report.why_withheld


def test_a_withheld_hidden_test_gives_no_input_away(grade_code, make_assignment):
    folder = make_assignment("@check\ndef only(test): test.student.call('main', 731945)", "tests.only.hidden = true")
    report = grade_code(folder, "def main(x): __import__(f'm{x}')")
    assert "731945" in report.why_withheld
    assert "731945" not in repr(report.for_student())


def test_an_import_that_is_not_listed_is_warned_of(run):
    optional = "try: import absent\nexcept ImportError: pass\nif __name__ == '__main__': import seaborn\n"
    files = {"main.py": f"import os, numpy, util\n{optional}def main(): return True", "util.py": "import yaml"}
    report = run(files)
    assert report.score == 1
    assert "imports yaml, which" in report.warnings[0]
    assert run(files, 'packages = ["numpy", "PyYAML"]').warnings == ()


def test_listed_packages_go_by_either_name():
    require_packages("trial", ["yaml", "pyyaml", "python-dateutil"])
    assert pip_names(["numpy", "yaml"]) == ["PyYAML"]
    with pytest.raises(CannotGrade, match="pip install absent"):
        require_packages("trial", ["numpy", "absent"])


@pytest.mark.parametrize(
    ("statement", "handed_in", "points"),
    [
        ("open('q.txt')", "Q.txt", None),
        ("open('q.table.txt')", "q-1.table.txt", None),
        (r"import numpy; numpy.loadtxt('C:\\Users\\ada\\q.txt')", "data/q.txt", None),
        ("import utils", "utils (1).py", None),
        ("open('table.txt')", "tables.txt", 0),
    ],
)
def test_a_file_like_the_missing_one_is_named(run, statement, handed_in, points):
    report = run({"main.py": f"def main():\n    {statement}", handed_in: ""})
    assert f"a file like it was handed in: {handed_in}" in report.test_results[0].message
    assert report.points == points


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("a, b, c, d = env.step(\n        5)", "old_gym_api"),
        ("a, b, c, d, e = env.step(4)", "new_gym_api"),
        ("a, b, c, d = range(5)", None),
        ("raise ValueError('too many values to unpack (expected 4)')", None),
        ("raise RuntimeError('[Errno 13]')", None),
        ("raise type('Mine', (NotImplementedError,), {})", "unfinished"),
        ("args.seed", "script_variable"),
        ("import numpy; numpy.Inf", "removed_numpy_alias"),
        ("import numpy; numpy.zeroes", None),
        ("from numpy.lib.function_base import average", "removed_numpy_alias"),
    ],
)
def test_a_cause_is_told_by_types_and_data(run, statement, cause):
    report = run(f"class env: step = range\ndef main():\n    {statement}")
    assert (report.points, report.test_results[0].diagnosis_name) == (0, cause)


@pytest.mark.parametrize("line", ['text = f"{ {"a": 1}["a"] }"', "type Table = list", "def same[T](x: T): return x"])
def test_the_syntax_of_a_newer_python_is_no_mistake(run, line):
    report = run(f"{line}\ndef main(): return True")
    assert report.score == 1 or "Python 3.12" in report.why_withheld
    assert run(f"{line}\ndef main(): return = True").points == 0

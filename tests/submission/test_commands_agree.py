"""What students and instructors meet on the command line."""

from pathlib import Path

from classes import scoring
from support import rlgrade, write_tree


def test_grade_refuses_to_start_without_a_listed_package(desk):
    desk.write({"quiz/assignment.toml": 'title = "Quiz"\npoints = 10\npackages = ["numpy", "absent"]'})
    assert "pip install absent" in desk.grade({"ada/quiz.py": scoring(10), "ben/quiz.py": scoring(5)}, code=2)
    assert not Path("grades/grades.csv").exists()


def test_grade_lists_an_import_that_the_machine_lacks_with_its_remedy(desk):
    lazy = "def main():\n    import absent"
    assert desk.grade({"ada/quiz.py": lazy, "ben/quiz.py": scoring(5)}) == {"ada": "", "ben": "5"}
    assert "`absent` is not installed" in " ".join(desk.printed.split())


def test_a_file_that_canvas_renamed_before_its_first_dot_is_found(desk):
    files = {"aa_12_903_quiz.py": f"open('q.table.txt')\n{scoring(10)}", "aa_12_904_q-1.table.txt": "1"}
    assert desk.grade(files) == {"12": "10"}


def test_a_handout_states_the_rules_knows_its_template_and_warns_of_an_import(desk):
    settings = 'title = "Quiz"\npoints = 10\npackages = ["numpy", "yaml"]'
    desk.write({"quiz/assignment.toml": settings, "quiz/template.py": scoring(0), "quiz/task.md": "Return 1."})
    desk.run("handout", "quiz", "--out", "handout", "--with-reference")
    readme = Path("handout/README.md").read_text(encoding="utf-8")
    assert "the standard library, numpy, yaml," in readme
    assert "may not start new processes" in readme
    assert Path("handout/requirements.txt").read_text().splitlines()[1:] == ["PyYAML"]
    assert "This is the template" in desk.run("check", "handout", "--jobs=1", code=1)
    desk.write({"handout/final.py": f"import jinja2, yaml\n{scoring(10)}"})
    printed = desk.run("check", "handout", "--jobs=1")
    assert "Graded file: final.py" in printed
    assert "imports jinja2, which" in printed


def test_a_file_in_a_package_can_be_debugged(desk):
    files = {"hw/__init__.py": "", "hw/util.py": "X = 1", "hw/quiz.py": "from hw.util import X\ndef main(): return X"}
    write_tree(Path("ada"), files)
    done = rlgrade("check", "ada/hw/quiz.py", "-a", "quiz", "--debug")
    assert done.returncode == 0, done.stdout + done.stderr

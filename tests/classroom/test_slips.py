"""What a hurried instructor gets wrong, and how it is caught and undone."""

import json
from pathlib import Path

import pytest
from classes import SCORE_CHECKS, course, gradescope, read_csv, scoring
from test_uploads import DEADLINE, FOUR, GERMAN, LATE, NINE, folder, row, uploaded, worksheet

HALVED = {"quiz/checks.py": SCORE_CHECKS.replace("return test", "return 0.5 * test")}
ROSTER = "id,name,email\n1,Ann One,ann@example.org\n2,Bob Two,bob@example.org"
SET_BY_HAND = "student,assignment,points,reason\n2,quiz,7,Came by mail"
EXAM = "student,exam\n1,80\n2,80"
RULES = "[rules]\npoints_to_pass = 0\ngrades = { A = 50 }"


def feedback(student, suffix="txt"):
    return Path(f"grades/feedback/{student}/quiz.{suffix}").read_text()


def member(number, name, group, **more):
    """A row whose address stays the same in every assignment."""
    cells = row(number, name, group, **more)
    cells[2] = f"{name}@example.org"
    return cells


@pytest.mark.parametrize("command", [["gradebook"], ["grade", "other", "-a", "second"]], ids=["gradebook", "grade"])
def test_results_of_changed_tests_are_withheld_everywhere_until_the_regrade(desk, without_running_code, command):
    second = f"[assignments.{desk.copy_of_quiz('second')}]\n{RULES}"
    desk.write(course(second, roster="id,canvas id\n1,11\n2,12\n3,13", overrides=SET_BY_HAND, exam=EXAM))
    desk.grade({"ann_11_1_a.py": FOUR, "bob_12_2_a.py": FOUR, "cy_13_3_a.py": scoring(0)})
    desk.write(HALVED | {"other/3/a.py": NINE})
    printed = desk.run(*command)
    assert "the grades are withheld (1):\n| quiz: the tests changed" in printed and "moved" not in printed
    assert [(each["quiz"], each["grade"]) for each in read_csv("grades/gradebook.csv")][:2] == [("", ""), ("7", "A")]
    assert [each["ID"] for each in read_csv("grades/canvas-quiz.csv")[1:]] == ["12"]
    assert "the tests have changed" in feedback(1) and json.loads(feedback(1, "json"))["points"] is None
    assert "Points that moved (1):\n| 1 (ann), quiz: 4 / 10 → 2 / 10: the tests changed" in desk.run("grade")
    assert "withheld" not in feedback(3) + feedback(3, "html")


def test_an_upgrade_alone_withholds_nothing(desk, without_running_code, monkeypatch):
    desk.write(course())
    desk.grade({"ada/a.py": FOUR})
    monkeypatch.setattr("grader.classroom.store.basis.code_digest", lambda: "another")
    monkeypatch.setattr("grader.classroom.store.basis.is_decisive", lambda *_: "digested in another way")
    assert "another version of rlgrade" in desk.run("gradebook") and desk.points() == {"ada": "4"}


def test_points_without_an_attempt_get_feedback_that_holds_no_earlier_work(desk, without_running_code):
    desk.write(course(roster=ROSTER, overrides=SET_BY_HAND))
    desk.grade({"1/a.py": FOUR, "2/misfiled.py": NINE})
    desk.run("grade", "--withdraw", "2")
    for text in (feedback(2), feedback(2, "html")):
        assert "7 / 10" in text and "Your instructor set these points" in text
        assert "misfiled" not in text and "by mail" not in text
    assert json.loads(feedback(2, "json"))["points"] == 7
    desk.write(course(roster=ROSTER))
    desk.run("gradebook")
    assert not Path("grades/feedback/2").exists()


def test_a_final_grade_waits_while_a_students_work_may_be_in_another_row(desk, without_running_code):
    desk.write(course(RULES, roster=ROSTER, exam=EXAM))
    desk.grade(gradescope(("Ann One", "", "ann@home.example", 9)))
    assert [desk.rows("gradebook.csv")[each]["grade"] for each in "12"] == ["", "A"]
    desk.write(course(RULES, roster=f"{ROSTER}\n3,Ann One,ann@home.example", exam=EXAM))
    desk.run("gradebook")
    assert desk.rows("gradebook.csv")["1"]["grade"] == "A"


def test_a_translated_worksheet_is_listed_and_loses_no_extension(desk, without_running_code):
    desk.write(course(DEADLINE))
    files = folder("Ann", 1, NINE) | folder("Bob", 2, NINE)
    rows = row(1, "Ann", status="Extension granted until: 23 October 2026, 11:59 PM", time=LATE), row(2, "Bob")
    desk.grade(files, worksheet(desk, *rows, headings=GERMAN))
    assert desk.points() == {"1": "", "2": ""} and "not in English" in desk.printed
    assert "not in English" in Path("grades/index.html").read_text()
    assert "not in English" not in desk.run("gradebook", worksheet(desk, *rows))
    for _ in range(2):
        assert desk.grade(files, worksheet(desk, *rows, headings=GERMAN)) == {"1": "9", "2": "9"}


def test_another_assignments_worksheet_is_refused_and_a_wrong_first_one_can_be_replaced(desk, without_running_code):
    desk.write(course(DEADLINE))
    files = folder("Red", 7, NINE) | folder("Blue", 8, FOUR)
    desk.grade(files, worksheet(desk, member(51, "Ann", "Blue"), member(52, "Bob", "Red")))
    right = worksheet(desk, member(1, "Ann", "Red"), member(2, "Bob", "Blue", time=LATE))
    assert "of another assignment" in desk.grade(files, right, code=2)
    assert "needs the right worksheet" in desk.grade(files, "--switch-worksheet", code=2)
    assert desk.grade(files, right, "--switch-worksheet") == {"1": "9", "2": "0"}
    assert uploaded() == ["9", "0"]


def test_late_files_that_first_came_with_an_old_worksheet_get_their_own_time(desk, without_running_code):
    desk.write(course(DEADLINE))
    desk.grade(folder("Ben", 12, FOUR), worksheet(desk, row(12, "Ben")))
    desk.grade(folder("Ben", 12, NINE), "--worksheet=sheet.csv")
    assert desk.grade(folder("Ben", 12, NINE), worksheet(desk, row(12, "Ben", time=LATE))) == {"12": "4"}


def test_a_forgotten_worksheet_gives_true_reasons_and_nothing_to_clear(desk, without_running_code):
    desk.write(course())
    desk.grade(folder("Red", 7, NINE) | folder("Cy", 3, FOUR))
    printed = desk.run("gradebook", worksheet(desk, row(1, "Ann", "Red"), row(3, "Cy", status="Draft")))
    assert "withheld: the status in Moodle changed" in printed
    assert "7, quiz: earlier uploads" not in printed


def test_a_template_and_work_that_always_crashes_are_listed(desk):
    template = "def main():\n    return 0\n"
    desk.write({"quiz/template.py": template})
    desk.grade({"ada/a.py": template, "ada/work.docx": "", "ben/a.py": "def main(): 1 / 0", "cy/a.py": scoring(0)})
    assert "The graded file is the template (1):\n| ada, quiz: a.py" in desk.printed
    assert "Every test crashed (1):\n| ben, quiz: " in desk.printed and "ZeroDivisionError" in desk.printed

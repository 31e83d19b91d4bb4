"""Whose work is whose: placeholders, namesakes, mistyped ids, teams, and what is withdrawn."""

from pathlib import Path

import pytest
from classes import ADA, BEN, CLEO, course, gradescope, scoring, zipped

FOUR, NINE = scoring(4), scoring(9)
ROSTER = "id,name,email\n1001,Jan Novak,jan@example.org\n1002,Ben Sample,ben@example.org"
TEAM_ROSTER = f"id,recodex id\nada,{ADA}\nben,{BEN}\ncleo,{CLEO}"

pytestmark = pytest.mark.usefixtures("without_running_code")


@pytest.mark.parametrize("sid", ["N/A", "000000", "-", "12345"])
def test_two_people_with_one_id_keep_their_own_points_and_feedback(desk, sid):
    desk.grade(gradescope(("Jan Novak", sid, "jan@example.org", 9)))
    points = desk.grade(gradescope(("Ben Sample", sid, "ben@example.org", 4)))
    assert {row["name"]: row["points"] for row in desk.rows().values()} == {"Jan Novak": "9", "Ben Sample": "4"}
    assert all(f"{n} / 10" in Path(f"grades/feedback/{who}/quiz.txt").read_text() for who, n in points.items())


@pytest.mark.parametrize(("jan", "ben"), [("N/A", "N/A"), ("12345", "12345"), ("auditor", "0")])
def test_a_placeholder_leaves_it_to_the_address(desk, jan, ben):
    desk.write(course(roster=ROSTER))
    export = gradescope(("J. N.", jan, "JAN@example.org", 9), ("B. S.", ben, "ben@example.org", 4))
    assert desk.grade(export) == {"1001": "9", "1002": "4"}


@pytest.mark.parametrize(
    "sender",
    [
        ("Jan Novak", "2002", "other@example.org"),
        ("Jan Novak", "", "other@example.org"),
        ("Jan Novak", "2002", ""),
        ("Jan Novak", "1001", "other@example.org"),
        ("Jan Novak", "1001", "ben@example.org"),
        ("Ben Sample", "1001", ""),
        ("Tom Typo", "1001", ""),
    ],
)
def test_a_conflict_gives_nobody_on_the_roster_the_points(desk, sender):
    desk.write(course(roster=ROSTER))
    points = desk.grade(gradescope((*sender, 9)))
    assert (points.pop("1001"), points.pop("1002"), list(points.values())) == ("", "", ["9"])
    assert "Not on the roster" in desk.printed


def test_the_roster_can_vouch_for_a_second_address(desk):
    desk.write(course(roster="id,name,email,other ids\n1001,Jan Novak,jan@example.org,home@example.org 77"))
    assert desk.grade(gradescope(("Honza", "77", "home@example.org", 9))) == {"1001": "9"}


def test_typing_a_classmates_id_takes_nothing_from_them(desk):
    desk.write(course(roster="id,name\n1001,Jan Novak"))
    export = gradescope(("Jan Novak", "1001", "jan@example.org", 4), ("Tom Typo", "1001", "tom@example.org", 9))
    assert desk.grade(export) == {"1001": "4", "tom@example.org": "9"}


def test_two_accounts_with_the_rosters_one_name_are_both_in_doubt(desk):
    desk.write(course(roster="id,name\n1001,Jan Novak"))
    assert desk.grade({"novakjan_11_1_a.py": FOUR}) == {"1001": "4"}
    assert desk.grade({"novakjan_12_2_a.py": NINE}) == {"1001": "", "11": "4", "12": "9"}
    assert "1001 (Jan Novak), quiz: 4 / 10 → nothing" in desk.printed


def test_a_folder_is_named_after_a_student_id_sooner_than_after_a_canvas_id(desk):
    desk.write(course(roster="id,canvas id\n1001,7\n1002,1001"))
    assert desk.grade({"1001/a.py": NINE}) == {"1001": "9", "1002": ""}


def test_namesakes_without_id_or_address_stay_apart(desk):
    assert sorted(desk.grade(gradescope(("Jan Novak", "", "", 9), ("Jan Novak", "", "", 4))).values()) == ["4", "9"]


@pytest.mark.parametrize(
    ("settings", "ada", "ben", "expected", "said"),
    [
        ("", [ADA, BEN], None, "", "the course has no teams"),
        ("teams = true", [ADA, BEN], None, "9", ""),
        ("teams = true", [ADA, BEN], [ADA, BEN], "9", ""),
        ("teams = true", [ADA, BEN], [], "4", "their own work does not list that team"),
        ("teams = true", [ADA, BEN], [BEN, CLEO], "4", "their own work does not list that team"),
        ("teams = true\nteam_size = 2", [ADA, BEN, CLEO], None, "", "a team at most 2"),
        ("teams = true", [ADA, BEN, CLEO, "0000000f" + ADA[8:]], None, "", "a team at most 3"),
    ],
)
def test_listed_ids_give_points_only_within_the_rules(desk, settings, ada, ben, expected, said):
    desk.write(course(first=settings, roster=TEAM_ROSTER))
    files = {f"{ADA}/a.py": scoring(9, " ".join(ada))}
    if ben is not None:
        files[f"{BEN}/a.py"] = scoring(4, " ".join(ben))
    assert desk.grade(files)["ben"] == expected
    assert said in desk.printed and ("no points" in desk.printed) == bool(said)


def test_a_student_whom_two_teams_list_is_withheld(desk):
    desk.write(course(first="teams = true", roster=TEAM_ROSTER))
    files = {f"{ADA}/a.py": scoring(9, f"{ADA} {BEN}"), f"{CLEO}/a.py": scoring(4, f"{CLEO} {BEN}")}
    assert desk.grade(files) == {"ada": "9", "ben": "", "cleo": "4"}
    assert desk.rows("gradebook.csv")["ben"]["withheld"] == "quiz"


def test_withdrawing_a_misnamed_folder_leaves_the_students_real_work(desk):
    desk.write(course(roster="id,name,github\n1001,Ada Example,ada"))
    assert desk.grade({"1001/a.py": FOUR, "ada/a.py": NINE}) == {"1001": "9"}
    assert "several names" in desk.printed
    assert "'folder 1001' or 'folder ada'" in desk.run("grade", "--withdraw", "Ada Example", code=2)
    assert "Withdrew 1 attempt(s) at quiz, graded under ada" in desk.run("grade", "--withdraw=ada")
    assert desk.points() == {"1001": "4"}


def test_withdrawing_needs_the_assignment_if_there_are_several(desk):
    desk.grade({"ada/a.py": FOUR})
    desk.grade({"ada/a.py": FOUR}, "-a", desk.copy_of_quiz("second"))
    assert "with -a" in desk.run("grade", "--withdraw=ada", code=2)
    desk.run("grade", "--withdraw=ada", "-a", "second")
    assert [path.name for path in Path("grades").glob("feedback/ada/*.txt")] == ["quiz.txt"]


@pytest.mark.parametrize(
    ("name", "files", "students"),
    [
        ("ada", ["ada/quiz.py"], ["ada"]),
        ("ada", ["ada/agent.py"], ["ada"]),
        ("ada", ["ada/quiz.py", "ada/plots.py", "ada/notes.py"], ["ada"]),
        ("ada", ["quiz.py", "plots.py"], ["ada"]),
        ("ada", ["solution.py"], ["ada"]),
        ("ada", ["hw/agent.py"], ["ada"]),
        ("ada", ["quiz/quiz.py"], ["ada"]),
        ("late", ["ada/hw/main.py"], ["ada"]),
        ("late", ["ada/mine/agent.py"], ["ada"]),
        ("late", ["ada/src/agent.py", "ada/tests/check.py"], ["ada"]),
        ("late", ["student1/quiz.py"], ["student1"]),
        ("class", ["class/ada/main.py"], ["ada"]),
        ("class", ["class/ada.py", "class/ben.py"], ["ada", "ben"]),
        ("hw1", ["hw1/ada.py", "hw1/ben.py"], ["ada", "ben"]),
        ("monday", ["monday/ada/a.py", "monday/ben/a.py", "notes.pdf"], ["ada", "ben"]),
        ("monday", ["ada/a.py", "ben.py.txt", "cleo.tar.gz", "dora.ipynb", "quiz.py"], ["ada", "ben", "cleo", "dora"]),
    ],
)
def test_a_zip_of_one_student_is_told_from_a_class(desk, name, files, students):
    desk.write({f"{name}.zip": zipped(dict.fromkeys(files, FOUR))})
    desk.run("grade", f"{name}.zip", "-a", "quiz")
    assert list(desk.points()) == students


def test_a_zip_that_could_be_either_is_refused_unless_the_roster_tells(desk):
    desk.write({"ada.zip": zipped({"ada/agent.py": FOUR, "ada/plots.py": ""}), "class.zip": zipped({"quiz.py": FOUR})})
    assert "one student's files, or a class" in desk.run("grade", "ada.zip", "-a", "quiz", code=2)
    assert "no name says whose" in desk.run("grade", "class.zip", "-a", "quiz", code=2)
    desk.write(course(roster="id\nada"))
    desk.run("grade", "ada.zip", "-a", "quiz")
    assert desk.points() == {"ada": "4"}


@pytest.mark.parametrize("around", ["", "submissions/"])
def test_the_instructors_own_folders_are_no_students(desk, around):
    desk.write({f"{around}ada/a.py": FOUR, f"{around}ben/a.py": NINE} | course(roster="id\nada\nben"))
    desk.write({f"{desk.copy_of_quiz('next')}/solution.py": NINE})
    for _ in range(2):
        desk.run("grade", ".", "-a", "quiz")
        assert desk.points() == {"ada": "4", "ben": "9"}

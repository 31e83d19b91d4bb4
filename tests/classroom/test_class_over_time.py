"""What real semesters bring: later downloads, damaged zips, namesakes, corrected rosters and moved folders."""

import os
import shutil
from pathlib import Path

import pytest
from classes import read_csv, scoring, zipped

FOUR, NINE = scoring(4), scoring(9)
COURSE = 'time_zone = "UTC"\n[assignments.quiz]\n'
WITH_ROSTER = COURSE + '[sheets]\nroster = "roster.csv"'
HEADINGS = "Identifier,Full name,Email address,Group,Grade\n"


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/a.py"


def uploaded():
    return [row["Grade"] for row in read_csv("grades/moodle-quiz.csv")]


@pytest.mark.parametrize(("ada", "ben"), [("1/hw/a.py", "2/a.py"), ("ada_1_8_a.py", "ben_2_9_a.py")])
def test_a_damaged_member_withholds_its_sender_alone(desk, ada, ben):
    desk.write({"class.zip": zipped({ada: NINE, ben: FOUR}).replace(b"return 9", b"return 1")})
    assert "damaged" in desk.run("grade", "class.zip", "-a", "quiz", "--jobs=1")
    assert desk.points() == {"1": "", "2": "4"}


def test_a_students_broken_or_conflicting_zip_is_no_zero(desk):
    files = {"cut.zip": zipped({"a.py": NINE})[:-9], "both/a.py": NINE, "both/old.zip": zipped({"a.py": FOUR})}
    assert desk.grade(files) == {"cut": "", "both": ""}


def test_names_from_macos_and_single_names_survive(desk):
    name = "Dvor\u030ca\u0301k".encode()
    stand_in = "X" * len(name)
    desk.write({"class.zip": zipped({f"{stand_in}/a.py": FOUR, ". Budi/a.py": FOUR}).replace(stand_in.encode(), name)})
    desk.run("grade", "class.zip", "-a", "quiz", "--jobs=1")
    assert desk.points() == {"Dvořák": "4", ". Budi": "4"}


def test_a_student_missing_from_a_later_download_stays_and_is_listed(desk):
    desk.grade({"ada_1_8_a.py": FOUR})
    assert desk.grade({"ben/a.py": NINE}) == {"1": "4", "ben": "9"}
    assert "1 (ada), quiz" in desk.printed.partition("Not in this download")[2]
    assert [row["quiz"] for row in read_csv("grades/canvas-quiz.csv")] == ["10", "4", "9"]


def test_an_unclear_resubmission_withholds_the_grade_until_it_is_mended(desk):
    desk.write({"course.toml": COURSE})
    unclear = {"ada/a.py": FOUR, "ada/b.py": NINE}
    desk.grade({"ada/a.py": FOUR})
    assert desk.grade(unclear) == {"ada": ""}
    assert desk.grade({"ada/b.py": NINE}) == {"ada": "9"}
    assert desk.grade(unclear) == {"ada": "9"} and "withheld (" not in desk.printed


def test_a_corrected_roster_takes_feedback_from_the_wrong_student(desk):
    desk.write({"course.toml": WITH_ROSTER, "roster.csv": "id,github\n1,ada\n2,ben"})
    desk.grade({"ada/a.py": FOUR})
    desk.write({"roster.csv": "id,github\n1,ben\n2,ada"})
    desk.run("grade")
    assert os.listdir("grades/feedback") == ["2"]


def test_feedback_says_when_the_course_offers_other_points(desk):
    desk.write({"course.toml": COURSE + "points = 11"})
    desk.grade({"ada/a.py": FOUR})
    assert "gives you 4 of 11 points" in Path("grades/feedback/ada/quiz.txt").read_text()


def test_a_student_number_is_not_taken_for_anothers_canvas_id(desk):
    desk.write({"course.toml": WITH_ROSTER, "roster.csv": "Student,ID,SIS User ID\nAda,11,22\nBen,22,33"})
    metadata = "submission_1:\n  :submitters:\n  - :sid: '22'\n    :name: Ada"
    assert desk.grade({"submission_1/a.py": FOUR, "submission_metadata.yml": metadata}) == {"11": "4", "22": ""}


def test_namesakes_with_other_addresses_stay_apart_without_a_roster(desk):
    shutil.copytree("quiz", "second")
    desk.write({"course.toml": COURSE + "[assignments.second]"})
    for number, assignment in enumerate(["quiz", "second"], 1):
        desk.write({"sheet.csv": f"{HEADINGS}Participant {number},Tom Twin,tom{number}@example.org,,"})
        desk.grade({moodle("Tom Twin", number): FOUR}, "-a", assignment, "--worksheet=sheet.csv")
    assert "Several rows have this name" in desk.run("gradebook")
    assert [row["regular"] for row in desk.rows("gradebook.csv").values()] == ["4", "4"]


def test_files_that_came_by_mail_reach_the_worksheet(desk):
    desk.write({"course.toml": WITH_ROSTER, "roster.csv": "id,email\n1,ada@example.org"})
    desk.write({"sheet.csv": f"{HEADINGS}Participant 7,Ada,ada@example.org,,"})
    desk.grade({moodle("Ada", 7): FOUR}, "--worksheet=sheet.csv")
    desk.grade({"1/a.py": NINE})
    assert uploaded() == ["9"]


def test_a_team_first_graded_without_the_worksheet_gives_no_outsider_points(desk):
    desk.write({"sheet.csv": f"{HEADINGS}Participant 1,Ada,,Team A,\nParticipant 2,Ben,,Team B,"})
    desk.grade({moodle("Team A", 2): FOUR})
    desk.grade({moodle("Team A", 2): FOUR}, "--worksheet=sheet.csv")
    assert uploaded() == ["4", ""]


def test_a_moved_folder_is_regraded(desk, monkeypatch, tmp_path_factory):
    desk.grade({"ada/a.py": FOUR})
    moved = tmp_path_factory.mktemp("moved")
    for name in ("quiz", "grades"):
        shutil.move(name, moved)
    monkeypatch.chdir(moved)
    assert "Ran 0 of 1" in desk.run("grade")


def test_what_was_graded_by_mistake_can_be_withdrawn_and_handed_in_again(desk):
    desk.grade({"ada_hw1/a.py": scoring(7)})
    assert desk.grade({"ada/a.py": scoring(7)}) == {"ada": "7", "ada_hw1": "7"}
    desk.run("grade", "--withdraw=ada_hw1")
    assert desk.grade({"ada/a.py": scoring(7)}) == {"ada": "7"}
    assert not Path("grades/feedback/ada_hw1").exists()
    assert desk.grade({"ada_hw1/a.py": scoring(7)}) == {"ada": "7", "ada_hw1": "7"}


def test_a_zipped_virtual_environment_is_litter_and_too_many_files_are_no_zero(desk):
    packages = {f"hw/env/Lib/site-packages/numpy/{n}.py": "def main(): pass" for n in range(300)}
    files = {"ada.zip": zipped(packages | {"hw/a.py": scoring(7)})}
    assert desk.grade(files | {f"ben/{n}.txt": "" for n in range(201)}) == {"ada": "7", "ben": ""}
    assert "ben, quiz: The submission has more than 200 files" in desk.printed

"""What Moodle, Canvas and Gradescope really send, and uploads that change only what we mean to change."""

from pathlib import Path

import pytest
from classes import course, gradescope, read_csv, scoring

from grader.classroom.outputs.sheets import to_csv
from grader.classroom.store.store import open_store

FOUR, NINE = scoring(4), scoring(9)
ON_TIME, LATE = "Monday, 19 October 2026, 9:15 AM", "Thursday, 22 October 2026, 9:15 AM"
DEADLINE = "deadline = 2026-10-20"
ENGLISH = "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Grade can be changed"
ENGLISH += ",Last modified (submission),Last modified (grade),Feedback comments"
GERMAN = "ID,Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet am,Kommentar"

pytestmark = pytest.mark.usefixtures("without_running_code")


def row(number, name, group="", status="Submitted for grading", time=ON_TIME, grade="", changeable="Yes"):
    return [
        f"Participant {number}",
        name,
        f"{number}@example.org",
        status,
        group,
        grade,
        "10.00",
        changeable,
        time,
        "-",
    ]


def worksheet(desk, *rows, headings=ENGLISH):
    text = to_csv([headings.split(","), *([*each, "COMMENT"] for each in rows)])
    desk.write({"sheet.csv": text.replace("COMMENT", "- see me")})
    return "--worksheet=sheet.csv"


def folder(name, number, code):
    return {f"{name}_{number}_assignsubmission_file/a.py": code}


def uploaded(heading="Grade"):
    return [each[heading] for each in read_csv("grades/moodle-quiz.csv")]


@pytest.mark.parametrize("headings", [ENGLISH, GERMAN], ids=["english", "german"])
@pytest.mark.parametrize(
    ("groups", "folders"),
    [
        (["Team_A", "Team_B"], ["Team A", "Team B"]),
        (["R&amp;D: 1/2", "O'Team"], ["RD 12", "OTeam"]),
        (["1.1", "11"], ["1.1", "11"]),
    ],
)
def test_a_groups_points_go_to_its_members_and_not_to_whoever_has_its_number(desk, headings, groups, folders):
    rows = [
        row(10 + at, name, groups[at // 2]) for at, name in enumerate(["Ann One", "Bob Two", "Cy Three", "Di Four"])
    ]
    desk.grade(folder(folders[0], 12, NINE) | folder(folders[1], 13, FOUR), worksheet(desk, *rows, headings=headings))
    assert uploaded(headings.split(",")[5]) == ["9", "9", "4", "4"]
    assert "see me" not in Path("grades/moodle-quiz.csv").read_text()


@pytest.mark.parametrize("groups", [["Team_A", "Team A"], ["Renamed", "Other"]])
def test_a_folder_that_fits_no_one_group_gives_nobody_points(desk, groups):
    option = worksheet(desk, row(10, "Ann", groups[0]), row(11, "Bob", groups[1]), row(12, "Cy", "Solo"))
    desk.grade(folder("Team A", 11, NINE) | folder("Solo", 3, FOUR), option)
    assert uploaded() == ["", "", "4"] and "fits no participant or group" in desk.printed


def test_a_stray_row_does_not_turn_a_worksheet_into_a_translated_one(desk):
    option = worksheet(desk, ["id", "text", "text", "text", "text", "points"], row(1, "Ann"))
    assert "a participant in every row" in desk.grade(folder("Ann", 1, NINE), option, code=2)


def test_blind_marking(desk):
    desk.write({"sheet.csv": "Identifier,Status,Grade\nParticipant 1,,\nParticipant 2,,"})
    desk.grade(folder("Participant", 1, NINE) | folder("Participant", 2, FOUR), "--worksheet=sheet.csv")
    assert uploaded() == ["9", "4"]


def test_an_extension_in_moodle_is_honoured_and_a_draft_is_withheld_until_it_is_submitted(desk):
    desk.write(course(DEADLINE))
    extended = row(1, "Ann", status="Submitted - Extension granted until: Friday, 23 October 2026, 11:59 PM", time=LATE)
    files = folder("Ann", 1, NINE) | folder("Bob", 2, FOUR)
    desk.grade(files, worksheet(desk, extended, row(2, "Bob", status="Draft (not submitted)")))
    assert uploaded() == ["9", ""] and "only a draft" in desk.printed
    desk.grade(files, worksheet(desk, extended, row(2, "Bob", time=LATE)))
    assert uploaded() == ["9", "0"]
    desk.grade(folder("Bob", 2, FOUR), worksheet(desk, row(1, "Ann", time="-"), row(2, "Bob", status="Draft")))
    assert uploaded() == ["9", "0"]


@pytest.mark.parametrize("command", ["grade", "gradebook"])
def test_a_worksheet_that_comes_later_gives_its_times(desk, command):
    desk.write(course(DEADLINE))
    assert desk.grade(folder("Ben", 12, NINE)) == {"12": "9"}
    assert "9 / 10 → 0 / 10: the time of handing in changed" in desk.run(
        command, worksheet(desk, row(12, "Ben", time=LATE))
    )
    assert uploaded() == ["0"]


def test_a_worksheet_and_a_download_of_different_days_are_listed(desk):
    desk.write(course(DEADLINE))
    desk.grade(folder("Ben", 12, FOUR), worksheet(desk, row(12, "Ben")))
    desk.grade(folder("Ben", 12, NINE), "--worksheet=sheet.csv")
    assert "the time of earlier ones" in desk.printed
    assert "shows newer work" in desk.run("grade", worksheet(desk, row(12, "Ben", time=LATE)))
    assert uploaded() == ["9"]


def test_grades_that_moodle_has_are_listed_before_they_are_replaced(desk):
    rows = row(1, "Ann", grade="2.50"), row(2, "Bob", grade="9,00"), row(3, "Cy", grade="7.00", time="-")
    files = folder("Ann", 1, FOUR) | folder("Bob", 2, NINE) | folder("Di", 4, NINE)
    desk.grade(files, worksheet(desk, *rows, row(4, "Di", changeable="No")))
    assert uploaded() == ["4", "9", "", ""]
    assert "on the platform (1):\n| 1 (Ann), quiz: 2.50 in Moodle becomes 4" in desk.printed
    assert "4 (Di), quiz: their grade is locked" in desk.printed


def test_a_second_upload_from_one_worksheet_needs_moodles_option(desk):
    desk.grade(folder("Ann", 1, FOUR), worksheet(desk, row(1, "Ann")))
    assert "Allow updating" not in desk.printed
    desk.grade(folder("Ann", 1, NINE))
    assert uploaded() == ["9"] and "Allow updating" in desk.printed


@pytest.mark.parametrize(
    "export",
    [
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (55)\n,,,,,Manual Posting\n    Points Possible,,,,,10.00\n"
        '"Doe, Jane",123,S1,jd,A,2.00\n"Ill, Ina",124,S2,ii,A,EX\nRob,125,S3,rr,A,5.00\n"Student, Test",999,,abc,A,',
        'Student,ID,SIS Login ID,Section,Quiz (55)\n"Doe-Smith, Jane",123,jd,A,2\nIna,124,ii,A,EX\nRob,125,rr,A,5',
        "LastName,FirstName,ID,Section,Quiz (55)\nPoints Possible,,,,10\nDoe,J,123,A,2\nIll,I,124,A,EX\nR,R,125,A,5",
    ],
    ids=["full", "no SIS id", "split names"],
)
def test_canvas_gets_no_empty_cell_keeps_an_excuse_and_lists_what_is_replaced(desk, export):
    desk.write(course("[assignments.bandits]", roster=export))
    assert desk.grade({"doejane_123_1_a.py": NINE, "illina_124_2_a.py": FOUR}) == {"123": "9", "124": "4", "125": ""}
    for name in ("canvas", "canvas-quiz"):
        rows = read_csv(f"grades/{name}.csv")
        assert [(each["ID"], each["Quiz (55)"]) for each in rows] == [("", "10"), ("123", "9")] and len(rows[0]) == 6
    assert "in Canvas becomes 9" in desk.printed and "has them excused" in desk.printed


def test_canvas_csv_holds_only_students_with_a_grade_in_every_column(desk):
    desk.write(course(f"[assignments.{desk.copy_of_quiz('second')}]"))
    desk.grade({"ada_1_1_a.py": NINE, "ben_2_2_a.py": FOUR})
    desk.grade({"ada_1_3_a.py": FOUR, "ben_2_4_a.py": FOUR, "ben_2_5_b.py": NINE}, "-a", "second")
    ids = [[each["ID"] for each in read_csv(f"grades/canvas{name}.csv")[1:]] for name in ("", "-quiz", "-second")]
    assert ids == [["1"], ["1", "2"], ["1"]] and "leaves out 1 of 2" in desk.printed


def test_a_grade_that_becomes_withheld_is_said_to_remain_on_the_platform(desk):
    desk.grade({"ada_1_1_a.py": NINE})
    desk.grade({"ada_1_2_a.py": NINE, "ada_1_3_b.py": FOUR})
    assert "earlier uploads had 9 / 10" in desk.printed and len(read_csv("grades/canvas-quiz.csv")) == 1


def test_an_anonymous_id_or_a_namesake_is_not_uploaded(desk):
    desk.write(course(roster="id,name,canvas id\n1001,Jan Novak,12"))
    desk.grade({"anon_12aBc_1_a.py": NINE})
    desk.grade(gradescope(("Jan Novak", "2002", "", 9)))
    assert len(read_csv("grades/canvas-quiz.csv")) == 1 and "left out of the upload (2)" in desk.printed


def test_late_on_canvas_with_an_extension_is_withheld_until_the_time_is_given(desk):
    extensions = "student,assignment,days\n12,quiz,1"
    desk.write(course(DEADLINE, extensions=extensions))
    assert desk.grade({"ben_LATE_12_1_a.py": NINE}) == {"12": ""}
    desk.write(course(DEADLINE, extensions=extensions, times="student,assignment,submitted\n12,quiz,2026-10-21 9:00"))
    assert desk.grade({"ben_LATE_12_1_a.py": NINE}) == {"12": "9"}


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["team_1_123_9001_a.py", "team_2_LATE_124_9002_a.py"], ["123", "124"]),
        (["lab_101_123_9001_a.py", "doe_124_9002_20261020_a.py", "roe_125_9003_a.py"], ["123", "124", "125"]),
        (["doe_123_9001_LATE_125_9003_a.py", "roe_125_9003_a.py"], ["123", "125"]),
    ],
)
def test_numbers_in_a_groups_or_a_files_name_are_no_canvas_ids(desk, names, ids):
    assert list(desk.grade(dict.fromkeys(names, FOUR))) == ids


@pytest.mark.parametrize("renamed", ["q-1.table.txt", "q.table-2.txt"])
def test_a_file_that_canvas_renamed_has_its_first_name_too(desk, renamed):
    desk.grade({"ada_1_8_a.py": FOUR, f"ada_1_9_{renamed}": "0"})
    with open_store(Path("grades"), create=False) as store:
        assert set(store.submission(store.attempts()[0].work).files) == {"a.py", "q.table.txt", renamed}


@pytest.mark.parametrize("between", ["  :output: |+\n    text\n\n...\n", "...\r\n", "...\n---\n"])
def test_gradescopes_metadata_may_have_document_marks_between_submissions(desk, between):
    export = gradescope(("Ada", "1", "", 9), ("Ben", "2", "", 4))
    export["submission_metadata.yml"] = export["submission_metadata.yml"].replace(
        "submission_1", f"{between}submission_1"
    )
    assert desk.grade(export) == {"1": "9", "2": "4"}

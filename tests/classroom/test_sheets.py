"""A sheet reads the same however it was saved, or else the cause is named."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from classes import course, scoring

from grader.classroom.people.person import Directory
from grader.classroom.people.roster import read_roster
from grader.classroom.rules.course import read_course
from grader.classroom.rules.decisions import read_decisions
from grader.classroom.sheets.values import Calendar
from grader.errors import CannotGrade

CLEAN = 'id,name\n007,"Dvořák, Jan"\n12,Žofie Příkladová\n'
STUDENTS = [("007", "Dvořák, Jan"), ("12", "Žofie Příkladová")]
PRAGUE = Calendar(ZoneInfo("Europe/Prague"))


def roster_of(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(student.id, student.name) for student in read_roster(path).people]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1250"),
        CLEAN.replace("\n", "\r"),
        "id\tname\r\n007\tDvořák, Jan\r\n12\tŽofie Příkladová\r\n".encode("utf-16"),
        "sep=;\nStudents, autumn\n\n;Full Name; Student ID ;Notes\n;Dvořák, Jan;'007;\n;;;\n;Žofie Příkladová;12\n\n",
        CLEAN.replace("12", "12.0"),
        CLEAN + "id,name\n12,Žofie Příkladová\n",
        'Student,ID,SIS User ID,Section\n  Points Possible,,,\n"Dvořák, Jan",007,,A\nŽofie Příkladová,12,,A\n',
    ],
    ids=range(9),
)
def test_a_roster_as_people_save_it(tmp_path, content):
    assert roster_of(tmp_path / "roster.csv", content) == STUDENTS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "needs a row of headings"),
        ("007,Jan\n", "needs a row of headings"),
        ("id,name\n007,Dvořák, Jan\n", "row 2: more cells than headings"),
        ("id,name\n\n,Jan\n", "row 3: the student's id is missing"),
        ("id,name\n1,Jan\n1,Eva\n", "1 is also in"),
        ("id,name\n", "no students"),
        ("id,name\n1,Jan\n```", "row 3: '```' is no student"),
        ("id,name,emial\n1,Jan,a@example.org", "'emial' is nearly 'email'"),
        ("id,name,ID\n1,Jan,2\n", "two columns named"),
        ("id,name\n1.23457E+11,Jan\n", "has rounded the id"),
        (b"PK\x03\x04\0\0\xff\0\0\0\0", "is not text"),
    ],
    ids=range(11),
)
def test_an_unclear_roster_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(CannotGrade, match=cause):
        roster_of(tmp_path / "roster.csv", content)


def decisions(folder, name, sheet):
    course = f'time_zone = "Europe/Prague"\nassignments.bandits.deadline = 2026-10-01\n[sheets]\n{name} = "{sheet}"'
    (folder / "course.toml").write_text(f'{course}\nroster = "roster.csv"')
    (folder / "roster.csv").write_text(CLEAN, encoding="utf-8")
    roster = read_roster(folder / "roster.csv")
    return read_decisions(read_course(folder / "course.toml"), Directory(roster.people), roster)


def test_a_workbook_with_a_cover_sheet_numbers_and_dates(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    rows = [7, "bandits", date(2026, 10, 20)], [12.0, "Bandits", datetime(2026, 11, 2, 9, 30)]
    for row in (["Extensions"], [], ["Student", "Assignment", "Until"], *rows):
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    found = decisions(tmp_path, "extensions", "a.xlsx").extensions
    assert {student.id: f"{until:%d %H:%M}" for (student, _), until in found.items()} == {
        "007": "20 22:00",
        "12": "02 08:30",
    }
    workbook.copy_worksheet(sheet).append([7, "bandits", date(2026, 10, 21)])
    workbook.save(tmp_path / "a.xlsx")
    with pytest.raises(CannotGrade, match="several sheets"):
        decisions(tmp_path, "extensions", "a.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("overrides", "student,assignment,points,reason\n007,bandits,3,", "row 2: the reason is missing"),
        ("overrides", "student,assignment,points,reason\n007,bandit,3,Ill", "Did you mean 'bandits'"),
        ("overrides", "student,assignment,points,reason\n008,bandits,3,Ill", "'008' is not on the roster"),
        ("overrides", "student,assignment,points,reason\n7,bandits,3,A\n007,bandits,2,A", "row 3: an earlier row"),
        ("exam", "student,exam\n007,nan", "'nan' is not a number"),
        ("exam", "student,exam\n007,725", "from 0 to 100"),
        ("extensions", "student,assignment,until\n007,bandits,2025-10-20", "no extension"),
        ("extensions", "student,assignment,until\n007,bandits,20 October", "not a full date"),
    ],
    ids=range(8),
)
def test_a_mistake_in_a_sheet_is_named(tmp_path, name, content, cause):
    (tmp_path / "sheet.csv").write_text(content)
    with pytest.raises(CannotGrade, match=cause):
        decisions(tmp_path, name, "sheet.csv")


@pytest.mark.parametrize(
    "text",
    [
        "2026-11-02 14:30",
        "2026/11/02 14:30:00",
        "2. 11. 2026 14:30",
        "Monday, 2 November 2026, 2:30 PM",
        "Nov 2, 2026 14:30 CET",
        "2026-11-02T13:30:00Z",
        "2026-11-02 15:30 UTC+2",
    ],
)
def test_spellings_of_one_time(text):
    assert PRAGUE.moment(text) == datetime(2026, 11, 2, 13, 30, tzinfo=UTC)


def test_an_ambiguous_date_needs_the_course_to_say_which_comes_first():
    with pytest.raises(ValueError, match="day_first"):
        PRAGUE.moment("2/11/2026")
    assert PRAGUE.for_column(["2/11/2026", "20/11/2026"]).moment("2/11/2026").month == 11
    assert PRAGUE.moment("20/11/2026") == PRAGUE.moment("11/20/2026")
    assert [Calendar(ZoneInfo("UTC"), order).moment("2/11/2026").month for order in (True, False)] == [11, 2]


OVERRIDES = "student,assignment,points,reason\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("overrides", OVERRIDES + '7,bandits,1,"Ill\n12,bandits,2,Ill\n', "row 2: a quote"),
        ("overrides", OVERRIDES + '7,bandits,1,"Ill\n12,bandits,2,"Ill"\n', "row 2: a quote"),
        ("overrides", OVERRIDES + '7,bandits,1,"Ill\n12,bandits,2,Ill"\n', "row 2: a quote"),
        ("overrides", OVERRIDES + '7,bandits,1,"Ill\n12, bandits, 2, Ill"\n', "row 2: a quote"),
        ("overrides", OVERRIDES + '7,bandits,1,"Ill\n' + "12,bandits,2,Ill\n" * 9000, "row 2: a quote"),
        ("exam", 'student;exam;note\n7;1;\n12;2;"x', "row 3: a quote"),
        ("overrides", OVERRIDES + "7,bandits,30,Typo", "row 2: 30 points are more than the 3"),
        ("overrides", "student,assignment,points,bonsu,reason\n7,bandits,1,1,A", "'bonsu' is nearly 'bonus'"),
        ("overrides", "student,assignment,points,Bonus (extra),reason\n7,bandits,1,1,A", "is nearly 'bonus'"),
        ("overrides", "student,assignment,points,attempt no,reason\n7,bandits,1,1,A", "is nearly 'attempt'"),
        ("overrides", "student,assignment,points,override,reason\n7,bandits,1,2,A", "could both be the points"),
        (
            "overrides",
            "id,task,attempt,accepted,why\n7,bandits,1,y,A\n7,bandits,2,y,A",
            "row 3: an earlier row accepts",
        ),
        ("exam", "student,exam,comunity\n7,50,5", "'comunity' is nearly 'community'"),
        ("exam", "student,exam\n7,5 5", "'5 5' is not a number"),
        ("exam", "id,name,exam\n7,Žofie Příkladová,50", "row 2: the id is that of 007"),
        ("exam", "id,student,exam\n7,Žofie Příkladová,50", "row 2: the id is that of 007"),
        ("exam", "student,first name,last name,exam\n7,Tom,Typo,50", "row 2: the id is that of 007"),
        ("exam", "id,student,exam\n7,12,50", "row 2: '7' could be 007"),
        ("exam", "number,name,exam\n12,Jan Dvořák,50", "row 2: the id is that of 12"),
    ],
    ids=range(19),
)
def test_what_could_be_misread_is_refused(tmp_path, name, content, cause):
    (tmp_path / "sheet.csv").write_text(content, encoding="utf-8")
    with pytest.raises(CannotGrade, match=cause):
        decisions(tmp_path, name, "sheet.csv")


@pytest.mark.parametrize(
    "content",
    [
        "student,assignment,bonus pts,reason\n7,bandits,2,Ill",
        "Number,Student,assignment,bonus,reason\n12,007,bandits,2,Ill",
        "id,name,assignment,bonus,reason\n7,Honza Dvořák,bandits,2,Ill",
        'student,assignment,bonus,reason,note\n7,bandits,2,"Ill, in May,\nin June, July, August, too","x"',
        'student,assignment,bonus,reason\n"Dvořák, Jan" ,bandits,2,"Ill" he says',
        'student,assignment,bonus,reason\n7,bandits,2,A 5" screen',
    ],
    ids=range(6),
)
def test_what_is_untidy_but_clear_is_read(tmp_path, content):
    (tmp_path / "sheet.csv").write_text(content, encoding="utf-8")
    [((person, _), overrides)] = decisions(tmp_path, "overrides", "sheet.csv").overrides.items()
    assert (person.id, overrides[None].bonus) == ("007", 2)


@pytest.mark.parametrize("headings", ["submitted,time", "date,time", "submitted,", "submission date,submission time"])
def test_a_date_and_its_time_in_two_columns(tmp_path, headings):
    (tmp_path / "sheet.csv").write_text(f"student,assignment,{headings}\n7,bandits,2026-11-03,18:00")
    [times] = decisions(tmp_path, "times", "sheet.csv").times.values()
    assert times == {None: datetime(2026, 11, 3, 17, tzinfo=UTC)}


def test_a_date_alone_is_refused_if_a_deadline_falls_within_that_day(desk):
    desk.write(course("deadline = 2026-11-03 12:00:00", times="student,assignment,submitted\nada,quiz,2026-11-03"))
    assert "give the time of day" in desk.grade({"ada/a.py": scoring(1)}, code=2)


def test_a_dotted_date_has_the_day_first_whatever_the_course_says():
    assert Calendar(ZoneInfo("UTC"), day_first=False).moment("4.11.2026 10:00").month == 11


def test_a_large_bonus_and_an_unread_column_of_numbers_are_listed(tmp_path):
    (tmp_path / "sheet.csv").write_text("student,assignment,bonus,penalty,reason\n7,bandits,30,1,A")
    notices = decisions(tmp_path, "overrides", "sheet.csv").notices
    assert [notice.kind.name for notice in notices] == ["COLUMN_UNUSED", "OVERRIDE_UNUSUAL"]

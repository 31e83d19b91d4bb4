"""Each platform's download gives the points that a plain folder does, under the right ids."""

import os
from pathlib import Path

import pytest
from classes import ADA, BEN, course, read_csv, scoring, zipped

TEN = "import util\ndef main(): return util.SCORE\n"
UTIL, FOUR = "SCORE = 1.0\n", scoring(4)
METADATA = """---
submission_11:
  :submitters:
  - :name: Ada Example
    :sid: '007'
    :email: ada@example.org
  :created_at: 2026-10-01 09:00:00.000000000 -07:00
submission_12:
  :submitters:
  - :name: Ben Sample
    :sid:
    :email: ben@example.org
  :created_at: 2026-10-02 09:00:00.000000000 Z
  :results: {tests: [{name: a}]}
"""
WORKSHEET = """\ufeffIdentifier,"Full name","Email address",Status,Group,Grade,"Maximum grade","Last modified (submission)","Last modified (grade)"
"Participant 4711","Ada Example",ada@example.org,Submitted,"Team A",,8.00,"Friday, 2 October 2026, 9:00 AM",-
"Participant 4712",=Ben Sample,ben@example.org,Submitted,"Team A",,8.00,"Friday, 2 October 2026, 9:00 AM",-
"Participant 4713","Cleo Absent",cleo@example.org,"No submission","Team B",3.00,8.00,-,-
"""  # noqa: E501


def folders(ada, ben):
    return {f"{ada}/main.py": TEN, f"{ada}/util.py": UTIL, f"{ben}/my work/Solution (1).py": FOUR}


def flat(ada, ben, main="main.py", util="util.py"):
    return {ada + main: TEN, ada + util: UTIL, f"{ben}work.zip": zipped({"hw/main.py": FOUR, "__MACOSX/._x.py": ""})}


MOODLE = "Ada Example_4711_assignsubmission_file", "Ben Sample_4712_assignsubmission_file"
LAYOUTS = {
    "plain": (folders("ada", "Dvořák, Jan"), "ada", "Dvořák, Jan"),
    "enclosed": (folders("class/ada", "class/007") | {"__MACOSX/._class": "", "class/.DS_Store": ""}, "ada", "007"),
    "recodex": (folders(f"example-ada-{ADA}", f"sample-ben-{BEN}"), ADA, BEN),
    "moodle": (
        folders(*MOODLE) | {"Ada Example_4711_assignsubmission_onlinetext/onlinetext.html": "Hi"},
        "4711",
        "4712",
    ),
    "older moodle": (folders(*(f"{name}_" for name in MOODLE)), "4711", "4712"),
    "flat moodle": (flat(*(f"{name}_" for name in MOODLE)), "4711", "4712"),
    "canvas": (flat("exampleada_123_98_", "sample_ben_LATE_456_99_", "01_2_main-1.py", "util-2.py"), "123", "456"),
    "anonymous canvas": (flat("anon_a1B2c_98_", "LATE_anon_Zz9y8_99_"), "a1B2c", "Zz9y8"),
    "gradescope": (
        folders("assignment_5_export/submission_11", "assignment_5_export/submission_12")
        | {"assignment_5_export/submission_metadata.yml": METADATA},
        "007",
        "ben@example.org",
    ),
    "clones": (folders("hw-1-submissions/hw-1-ada-e", "hw-1-submissions/hw-1-ben"), "ada-e", "ben"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_points_zipped_or_not(desk, layout):
    files, ada, ben = LAYOUTS[layout]
    assert desk.grade(files) == {ada: "10", ben: "4"}
    desk.write({f"unpacked/{name}": content for name, content in files.items()})
    printed = desk.run("grade", "unpacked/class" if layout == "enclosed" else "unpacked", "-a", "quiz")
    assert desk.points() == {ada: "10", ben: "4"}
    assert "Ran 0 of 2" in printed and "In the download" not in printed


def test_one_student_with_a_subfolder_is_no_enclosing_folder(desk):
    assert desk.grade({f"example-ada-{ADA}/hw/main.py": FOUR}) == {ADA: "4"}


def test_clones_lose_the_assignments_prefix_and_their_git_folder(desk):
    desk.write({f"clones/quiz-{who}/{file}": FOUR for who in ("ada", "ben") for file in ("a.py", ".git/hooks/b.py")})
    desk.run("grade", "clones", "-a", "quiz")
    assert desk.points() == {"ada": "4", "ben": "4"}


def test_files_that_only_look_like_canvass_keep_their_names(desk):
    assert set(desk.grade({f"{who}_2026_01_quiz.py": FOUR for who in ("ada", "ben")})) == {
        "ada_2026_01_quiz",
        "ben_2026_01_quiz",
    }


def test_what_is_unclear_is_listed_by_name_and_gets_no_points(desk):
    files = {
        "two/a.py": scoring(1),
        "two/b.py": scoring(2),
        "rar/work.rar": "Rar!",
        "notebook/work.ipynb": '["def main(): pass"]',
        "litter/.DS_Store": "",
        "empty/": "",
        "twice/a.py": FOUR,
        "twice.zip": zipped({"a.py": FOUR}),
        "notes.pdf": "",
        "../outside.py": FOUR,
        "clash/a": "",
        "clash/a/b.py": FOUR,
    }
    withheld, zero = dict.fromkeys(["two", "rar", "notebook"], ""), dict.fromkeys(["litter", "empty", "clash"], "0")
    assert desk.grade(files) == withheld | zero | {"twice": "4", "twice.zip": "4"}
    attention = desk.printed.partition("could not be graded as it is")[2]
    for name in [*withheld, *zero, "twice.zip", "notes.pdf", "../outside.py", "clash/a/b.py"]:
        assert f"| {name}" in attention
    assert not Path("outside.py").exists()


def test_a_link_is_not_followed_and_odd_names_survive(desk):
    desk.write({"private/a.py": FOUR, "class/=1+1/a.py": FOUR, os.fsdecode(b"class/caf\xe9/\xff.py"): FOUR})
    Path("class/link").symlink_to("../private")
    assert "link: not graded" in desk.run("grade", "class", "-a", "quiz")
    assert desk.points() == {"'=1+1": "4", r"caf\udce9": "4"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "nobody has handed anything in"),
        (b"PK not a zip", "cannot be read as a zip"),
        (zipped({}), "holds no submissions"),
        (zipped({"submission_metadata.yml": "- a list"}), "not Gradescope's list"),
        (zipped({"submission_metadata.yml": "- " * 200_000}), "nested more than"),
    ],
    ids=range(5),
)
def test_a_broken_download_is_refused_with_the_cause(desk, content, cause):
    desk.write({"download.zip": content})
    assert cause in desk.run("grade", "download.zip", "-a", "quiz", code=2)
    assert not Path("grades").exists()


def test_a_gradescope_team_gets_a_row_each_and_ids_stay_inside_the_folder(desk):
    metadata = (
        "submission_1:\n  :submitters:\n  - :sid: ../../up\n  - :sid: '2'\nsubmission_9:\n  :submitters: [':sid': gone]"
    )
    assert desk.grade({"submission_1/a.py": FOUR, "submission_metadata.yml": metadata}) == {"../../up": "4", "2": "4"}
    assert "gone: not graded" in desk.printed and "Ran 1 of 2" in desk.printed
    assert sorted(os.listdir("grades/feedback")) == ["%2E.%2F..%2Fup", "2"]


def test_names_at_the_edge_of_what_a_folder_can_be(desk):
    files = {"Ada_1_assignsubmission_file_../a.py": FOUR, " .py": FOUR, "%" * 200 + "/a.py": FOUR}
    assert desk.grade(files | {"Ben_2_assignsubmission_file": ""}) == {
        "1": "4",
        "2": "0",
        "unnamed": "4",
        "%" * 200: "4",
    }


def test_canvas_gets_a_file_to_import(desk):
    desk.grade(LAYOUTS["canvas"][0])
    assert Path("grades/canvas-quiz.csv").read_text().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,quiz",
        "Points Possible,,,,,10",
        "exampleada,123,,,,10",
        "sample_ben,456,,,,4",
    ]


def test_the_worksheet_is_filled_in_and_otherwise_kept(desk):
    desk.write(course("points = 8", overrides="student,assignment,bonus,reason\n4711,quiz,2,A plot"))
    desk.write({"sheet.csv": WORKSHEET})
    desk.grade(folders(*MOODLE), "--worksheet=sheet.csv")
    before, after = read_csv("sheet.csv"), read_csv("grades/moodle-quiz.csv")
    assert [row.pop("Grade") for row in after] == ["8", "3", ""]
    assert "4711 (Ada Example), quiz: 10 as 8" in desk.printed
    before[1]["Full name"] = "'=Ben Sample"
    assert [list(row.values()) for row in after] == [[v for k, v in row.items() if k != "Grade"] for row in before]
    assert desk.rows()["4711"]["submitted"] == "2026-10-02 09:00"


def test_a_moodle_teams_number_is_not_taken_for_a_participants(desk):
    desk.write({"sheet.csv": WORKSHEET})
    assert desk.grade({"Team A_4713_assignsubmission_file/a.py": FOUR}, "--worksheet=sheet.csv") == {
        "4711": "4",
        "4712": "4",
    }


def test_a_translated_worksheet_is_filled_in(desk):
    rows = [
        "Identifikátor;Celý název;Stav;Známka;Maximální známka",
        "Účastník 4711;Ada;;;10,00",
        "Účastník 4712;Ben;;;10,00",
    ]
    desk.write({"sheet.csv": "\n".join(rows)})
    desk.grade(folders(*MOODLE), "--worksheet=sheet.csv")
    assert [row["Známka"] for row in read_csv("grades/moodle-quiz.csv")] == ["10", "4"]


def test_another_assignments_worksheet_is_refused(desk):
    desk.write({"sheet.csv": WORKSHEET.replace("471", "999")})
    assert "same assignment" in desk.grade(folders(*MOODLE), "--worksheet=sheet.csv", code=2)

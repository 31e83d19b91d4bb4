"""A made-up class, really graded, and reviewed from file:// as an instructor would."""

import contextlib
import re
import shutil
from pathlib import Path

import pytest
from jupyter_files import notebook
from support import example, write_tree

from grader.cli.main import run

pytest.importorskip("copydetect")

MARKUP = "</script><img src=x onerror=alert(1)><!--"
CHECKS = '''from grader.api import Diagnosis, Wrong, check

def doubles(test, number):
    got = test.student.call("main", number)
    if got != 2 * number:
        known = Diagnosis("adds_two", "You add 2 in `main`, and should double.") if got == number + 2 else None
        raise Wrong(f"`main` gave {got} for {number}.", known)

@check
def small(test):
    """Doubles a small number."""
    doubles(test, 3)

@check
def large(test):
    """Doubles a large number."""
    doubles(test, 50)

@check
def unseen(test):
    """Doubles another number."""
    doubles(test, 987654)
'''
RIGHT, ADDS = "def main(n):\n    return 2 * n\n", "def main(n):\n    return n + 2\n"
RANDOM_PLAY = example("monte_carlo/template.py").replace(
    "        pass", "        env.reset()\n        while not any(env.step(env.action_space.sample())[2:4]): pass"
)
HELPER = """def averages(episodes):
    counts, values = {}, {}
    for episode in episodes:
        total = 0
        for state, reward in reversed(episode):
            total = reward + 0.9 * total
            counts[state] = counts.get(state, 0) + 1
            old = values.get(state, 0)
            values[state] = old + (total - old) / counts[state]
    best = max(values, key=values.get)
    print(best, round(values[best], 2))
    return sorted(values.items())
"""
COURSE = {
    "quiz/assignment.toml": 'title = "Doubling"\npoints = 3\ntests.unseen.hidden = true',
    "quiz/checks.py": CHECKS,
    "cart/assignment.toml": 'extends = "monte_carlo"\ntitle = "Balancing"\n[options]\nevaluation_episodes = 2',
    "course.toml": """title = "Made up"
time_zone = "UTC"
[assignments.quiz]
points = 4
deadline = 2026-10-20
second_deadline = 2026-10-27
late_points = 2
[assignments.cart]
[sheets]
roster = "roster.csv"
times = "times.csv"
extensions = "extensions.csv"
overrides = "overrides.csv"
""",
    "roster.csv": f"""id,name,github
s1,Søren Example,dane42
s2,Łukasz Příklad,
s3,Ann O'Test,
s4,Nora Notebook,
s #5?,{MARKUP},
s6,Una Unclear,
s7,Mia Missing,
""",
    "times.csv": "student,assignment,submitted,attempt\ns1,quiz,2026-10-23 06:30,\ns3,quiz,2026-10-22 09:00,1",
    "extensions.csv": "student,assignment,until\ns3,quiz,2026-10-24",
    "overrides.csv": "Reason;Student;Seat;Assignment;Points;Attempt;Accepted\nKind-heartedness;s4;;quiz;1.5;;\n",
    "first/s1/a.py": RIGHT + HELPER,
    "first/s2/a.py": ADDS + HELPER.replace("counts", "seen"),
    "first/s3/a.py": RIGHT,
    "first/s4/a.ipynb": notebook(f"md: {MARKUP}", "import math", "def main(n):\n    half = n\n    return half / 0"),
    "first/s #5?/<i>.py": f"def main(n):\n    return {MARKUP!r}\n",
    "first/s6/a.py": RIGHT,
    "first/s6/b.py": ADDS,
    "second/s3/a.py": ADDS,
    "third/s1/a.py": RANDOM_PLAY,
}
NAMES, GRADES = "#table td.student a", "#table td.points"
QUIZ = "#view=submissions&assignment=quiz"


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    folder = write_tree(tmp_path_factory.mktemp("course"), COURSE)
    with contextlib.chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setenv("RLGRADE_SECRET", "tests")
        for arguments in ("first -a quiz --similarity", "second -a quiz", "third -a cart"):
            assert run(["grade", *arguments.split(), "--jobs=1"]) == 0
    return folder / "grades"


def staff_page(grades, student):
    return grades / f"review/quiz/students/{student}.html"


def steps(tab):
    return dict(zip(tab.texts("#arithmetic dt"), tab.texts("#arithmetic dd"), strict=True))


def test_the_overview_has_the_whole_course_and_leads_to_each_case(tab, grades):
    tab.open(grades / "index.html")
    assert tab.texts(".assignment h3") == ["Doubling", "Balancing"]
    assert "withheld" in tab.text(".urgent summary") and "overrides sheet" in tab.text(".urgent .remedy")
    assert all(tab.each("#attention li", "Boolean(e.querySelector('a[href]'))"))
    mistakes = [text.split("\n") for text in tab.texts(".assignment:first-of-type .mistakes a")]
    assert ["Adds two", "2"] in mistakes and ["Wrong, cause unknown", "1"] in mistakes
    tab.follow(".urgent li a")
    assert (tab.text("h1"), tab.text("#points")) == ("Una Unclear", "withheld")
    tab.follow("#back")
    tab.follow(".mistakes a")
    assert tab.texts(NAMES) == ["Łukasz Příklad", "Ann O'Test"]
    tab.follow("#clear")
    tab.follow("[data-view=gradebook]")
    assert tab.texts("#table tbody tr:first-child td")[1:4] == ["2 / 4", "0 / 4", "2"]


def test_the_search_forgives_and_the_filters_are_exact(tab, grades):
    tab.open(grades / "index.html", QUIZ)
    searches = {"soren": "Søren", "PRIKLAD, lukasz": "Łukasz", "O’Test": "Ann", "otest": "Ann", "dane42": "Søren"}
    for typed, name in searches.items():
        tab.type("#search", typed)
        assert [each.split()[0] for each in tab.texts(NAMES)] == [name]
    tab.follow("#clear")
    tab.type("#least", "1.5")
    tab.type("#most", "2")
    assert tab.texts(GRADES) == ["2 / 4", "1.5 / 4"]
    tab.choose("#rule", "Late")
    assert (tab.texts(NAMES), tab.text("#count")) == (["Søren Example"], "1 of 14 submissions")
    tab.follow("#clear")
    tab.choose("#assignment", "Doubling")
    tab.choose("#status", "Not handed in")
    assert tab.texts(NAMES) == ["Mia Missing"]


def test_the_view_survives_going_back_the_way_back_and_a_copied_link(tab, grades):
    def view():
        return tab.values("#search"), tab.texts(GRADES), tab.texts("[aria-sort=descending]")

    tab.open(grades / "index.html")
    tab.type("#search", "s1")
    for _ in range(2):
        tab.click("#sort-points")
    seen, link = view(), tab.address()
    assert seen == (["s1"], ["2 / 4", "0 / 4"], ["Points"])
    tab.follow(NAMES)
    tab.back()
    assert view() == seen
    tab.follow(NAMES)
    tab.follow(".notice a")
    tab.follow("#back")
    assert view() == seen
    tab.open(grades / "index.html", link[link.index("#") :])
    assert view() == seen
    tab.choose("#assignment", "Doubling")
    tab.back()
    assert view() == seen and tab.values("#assignment") == [""]


def test_staff_see_the_code_and_the_hidden_evidence_and_the_student_sees_neither_that_nor_others(tab, grades):
    tab.open(staff_page(grades, "s2"))
    assert tab.texts(".files .code > div")[:2] == ["def main(n):", "return n + 2"]
    assert len(set(tab.each(".files .code span", "getComputedStyle(e).color"))) > 2
    tab.click("#attempt-1-tests tr:last-child a")
    assert "main gave 987656 for 987654." in tab.texts(".message")
    tab.follow("#students-page")
    everything = tab.evaluate("document.documentElement.outerHTML")
    assert tab.text("#points") == "Points: 0 / 4"
    assert not [secret for secret in ("98765", "Søren", "index.html", "review/") if secret in everything]


def test_a_notebooks_faulty_line_is_marked_in_its_cell_for_both(tab, grades):
    tab.open(staff_page(grades, "s4"))
    assert tab.texts(".cell") == ["Cell 1, text", "Cell 2", "Cell 3"]
    assert tab.text(".cause header") == "a.ipynb, cell 3, line 3"
    tab.follow(".cause header a")
    assert tab.texts(".files .faulty:target") == ["return half / 0"]
    assert steps(tab)["Override"] == "set to 1.5 Kind-heartedness"
    tab.follow("#students-page")
    assert (tab.text("#points"), tab.texts(".faulty")) == ("Points: 1.5 / 4", ["return half / 0"])
    assert "Kind-heartedness" not in tab.evaluate("document.documentElement.outerHTML")


def test_the_way_from_test_points_to_the_grade_is_shown(tab, grades):
    tab.open(staff_page(grades, "s1"))
    late = steps(tab)
    assert late["Tests"] == "100% 3 / 3 test points" and late["Handed in"].startswith("2026-10-23 06:30")
    assert late["Deadline"].startswith("2026-10-20, end of day")
    assert (late["On offer"], late["Grade"]) == ("2 of 4 late by 2 days 6 h 30 min", "2 / 4")
    tab.open(staff_page(grades, "s3"))
    assert (steps(tab)["Extended to"], steps(tab)["On offer"]) == ("2026-10-24, end of day", "4 of 4 on time")
    assert tab.texts("#attempts td:first-child") == ["Attempt 1 Counts", "Attempt 2 In their feedback"]
    assert tab.texts(".files .code > div:last-child") == ["return 2 * n"]
    tab.follow("#attempts tr:last-child a")
    assert tab.texts(".files .code > div:last-child") == ["return 2 * n", "return n + 2"]


def test_the_copied_row_fits_the_instructors_own_sheet(tab, grades, tmp_path, monkeypatch):
    tab.open(staff_page(grades, "s3"))
    tab.choose("[name=attempt]", "Attempt 2")
    tab.type("[name=reason]", '=asked; "twice"')
    tab.click("#copy")
    [row] = tab.values("#override-row")
    assert row == '"\'=asked; ""twice""";s3;;quiz;;2;yes'
    monkeypatch.chdir(shutil.copytree(grades.parent, tmp_path / "copy"))
    write_tree(Path(), {"overrides.csv": COURSE["overrides.csv"] + row})
    assert run(["gradebook"]) == 0
    tab.open(staff_page(Path("grades"), "s3"))
    assert (tab.text("#points"), steps(tab)["Override"]) == ("0 / 4", 'accepted =asked; "twice"')


def test_similar_work_is_side_by_side_after_later_runs(tab, grades):
    tab.open(grades / "index.html")
    tab.follow("#attention a[href*=similar]")
    assert tab.texts("article h2") == ["Søren Example 2 / 4", "Łukasz Příklad 0 / 4"]
    assert "100%" not in tab.text("#degree") and "ignores names" in tab.text("#ignored")
    left, right = tab.each("article", "e.getBoundingClientRect().toJSON()")
    assert left["top"] == right["top"] and left["right"] <= right["left"]
    shared, reworded = tab.texts("article:last-child .shared"), tab.texts("article:last-child .reworded")
    assert len(shared) >= 10 and "return n + 2" not in shared
    assert reworded and reworded == [line for line in shared if "seen" in line]


def test_graded_feedback_on_a_threshold_has_the_curve_and_the_bar(tab, grades):
    for page in ("feedback/s1/cart.html", "review/cart/students/s1.html"):
        tab.open(grades / page)
        [line], [bar] = (tab.each(shape, "e.getBoundingClientRect().toJSON()") for shape in ("polyline", "svg .bar"))
        assert line["width"] > 100 and bar["bottom"] < line["top"]


def test_names_and_code_stay_text(tab, grades):
    tab.open(grades / "index.html")
    assert MARKUP in tab.texts("#attention a")
    tab.type("#search", "img")
    assert tab.texts(NAMES) == [MARKUP] * 2
    tab.follow(NAMES)
    assert tab.text("h1") == MARKUP and f"return {MARKUP!r}" in tab.texts(".code > div")
    assert tab.text(".files header") == "<i>.py Graded" and "s #5?" in tab.values("#override-row")[0]
    tab.follow("#students-page")
    assert MARKUP in tab.text("header") and MARKUP in tab.text(".message")


def test_every_kind_of_page_fits_a_phone_speaks_in_words_and_follows_the_colour_scheme(tab, grades):
    tab.resize(360, 640)
    pages = [(grades / "index.html", view) for view in ("", "#view=submissions", "#view=gradebook")]
    pages += [(staff_page(grades, student), "") for student in ("s3", "s6", "s7")]
    pages += [(next(grades.glob("review/quiz/similar/*")), ""), (grades / "feedback/s2/quiz.html", "")]
    for page, view in pages:
        tab.open(page, view)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, page
        assert not re.search(r"`|init_failed|adds_two|ambiguous|by_hand", tab.text("body")), page
        red = int(re.search(r"\d+", tab.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
        assert (red < 50) == tab.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
    assert max(tab.each("#points, .diagnosis", "e.getBoundingClientRect().bottom")) < 640
    assert tab.text("body").count("You add 2") == 1
    tab.open(staff_page(grades, "s2"))
    assert tab.text("#mistakes") == "Adds two"
    assert max(tab.each("#points, #mistakes", "e.getBoundingClientRect().bottom")) < 640


def test_the_keyboard_alone_finds_sorts_and_opens(tab, grades):
    def tab_to(selector):
        for _ in range(20):
            tab.press("Tab")
            if tab.evaluate("document.activeElement.matches(argument)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab.open(grades / "index.html")
    for key in "/s1":
        tab.press(key)
    tab_to("#sort-points")
    tab.press("Enter")
    assert tab.texts(GRADES) == ["0 / 4", "2 / 4"] and tab.texts("button:focus") == ["Points"]
    tab_to(NAMES)
    with tab.moving():
        tab.press("Enter")
    assert tab.text("header .faint").startswith("Balancing")

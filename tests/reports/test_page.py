"""The page of `--format html`, in a real browser."""

import runpy

import numpy as np
import pytest
from msgspec.structs import replace
from support import RETURNS_TRUE, ROOT, example, write_tree

from grader.assignment.catalogue import BUNDLED
from grader.cli.main import run
from grader.report import CodeWarning, Curve
from grader.reports import pages, plot

RECORDER = runpy.run_path(str(ROOT / "benchmarks/reference_curves.py"))


@pytest.fixture
def open_report(browser, tmp_path):
    """Checks source text and opens its page, which must ask for nothing else and raise no error."""
    page, events = browser.new_page(), []
    page.on("request", lambda request: request.url.endswith("/report.html") or events.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(happened))

    def opening(assignment, code, *options):
        answer, path = write_tree(tmp_path, {"answer.py": code}) / "answer.py", tmp_path / "report.html"
        assert run(["check", str(answer), "-a", str(assignment), "-j1", "--output", str(path), *options]) < 2
        page.goto(path.as_uri())
        return page

    yield opening
    page.close()
    assert events == []


def fits(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_page_shows_the_table_the_diagnosis_the_steps_and_the_curves(open_report):
    page = open_report("bandits", example("bandits/wrong/counts_start_at_one.py"))
    assert page.inner_text("#points") == "Points: 2 / 3"
    assert page.locator("#tests tr").nth(1).locator("td").all_inner_texts()[1:3] == ["0%", "Wrong"]
    assert "counts that start at 1" in page.inner_text(".diagnosis")
    assert page.inner_text("body").count("counts that start at 1") == 1
    step, arm = page.locator(".marked").first.locator("td").all_inner_texts()[:2]
    assert f"Step {step}: you pulled arm {arm} " in page.locator(".evidence .message").first.inner_text()
    assert "(r - q[a])" in page.locator(".faulty").first.inner_text() and page.locator(".worked-example").count()
    assert page.locator("polyline").count() == page.locator("polygon").count() > 0
    page.locator("#tests a").last.click()
    assert page.locator("details[open] :target").count() == 1
    assert fits(page, 1200) and fits(page, 340)
    assert "/ 5 s" in page.inner_text("#tests")


@pytest.mark.parametrize("name", ["monte_carlo", "q_learning"])
def test_a_threshold_tests_curve_lies_over_a_band(open_report, tmp_path, name):
    assert run(["handout", name, "--out", str(tmp_path / "handout")]) == 0
    training = "env.reset()\n        while not any(env.step(env.action_space.sample())[2:4]): pass"
    code = example(f"{name}/template.py").replace("        pass", f"        {training}")
    settings = f'extends = "../handout/.rlgrade/{name}"\n[options]\nevaluation_episodes = 2'
    short = write_tree(tmp_path / "short", {"assignment.toml": settings})
    page = open_report(short, code, "--test=seed_1")
    line, band = (page.locator(shape).bounding_box() for shape in ("polyline", "polygon"))
    assert band["width"] == pytest.approx(line["width"], rel=0.1)
    assert band["y"] < line["y"] - 20  # the reference learns, and random play does not


def test_markup_shows_as_it_was_typed(open_report, make_assignment):
    text = "</pre><script>alert(1)</script><img src=x onerror=alert(1)>\n&amp; " + "w" * 400
    page = open_report(make_assignment(RETURNS_TRUE), f"def main():\n    print({text!r})\n    raise OSError({text!r})")
    page.click(".output summary")
    assert [text in shown for shown in page.locator("pre").all_inner_texts()] == [True, True]
    assert page.inner_text(".faulty") == f"    raise OSError({text!r})"
    assert page.locator("script, img").count() == 0 and fits(page, 340)


@pytest.mark.parametrize("heights", [[0.0], [500.0] * 3, [-1e12, -1e12], [-1e12, 1e12], [0.0001, 0.0002]])
def test_any_curve_stays_within_its_axes(heights):
    drawn = plot.lay_out(Curve("", "", list(range(1, len(heights) + 1)), heights, [], []))
    for x, y in (map(float, point.split(",")) for point in drawn.line.split()):
        assert plot.LEFT <= x <= plot.RIGHT and plot.TOP < y < plot.BOTTOM
    assert len({label for _, label in drawn.y_ticks}) > 1 and all(label.isdigit() for _, label in drawn.x_ticks)


@pytest.mark.parametrize("recording", RECORDER["RECORDINGS"])
def test_the_recorded_band_is_the_solutions(recording):
    recorded = np.loadtxt(BUNDLED / recording, delimiter=",")
    assert recorded[1, :4] == pytest.approx(RECORDER["train"](recording, seed=1, episodes=100), abs=0.5)


def test_a_located_line_comes_with_its_worked_example_and_warnings_once(grade_code, make_assignment, browser):
    code = "def main():\n    total = 1 / 3\n    return total\n"
    report = grade_code(make_assignment(RETURNS_TRUE), code)
    [result] = report.test_results
    page = browser.new_page()
    page.set_content(pages.render(report, {"answer.py": code.encode()}))
    assert page.locator(".faulty").count() == 0  # the entry function's first line is not to blame

    warning = CodeWarning("<b>divide by zero", "answer.py", None, 3, "return total")
    located = replace(
        result, line=2, source="total = 1 / 3", worked_example="It made `total` 0.33.", warnings=(warning,)
    )
    report = replace(report, test_results=[located, replace(located, test_name="again")])
    for files in ({"answer.py": code.encode()}, {}):
        page.set_content(pages.render(report, files))
        assert page.inner_text(".faulty").strip() == "total = 1 / 3"
        assert page.locator(".worked-example").all_inner_texts() == ["It made total 0.33."]
        assert page.locator(".code-warning").all_inner_texts() == [
            "Warning at answer.py, line 3: <b>divide by zero\nreturn total"
        ]
        assert "--test works" in page.inner_text(".cause")
    page.close()

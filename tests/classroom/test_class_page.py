"""The class page in a real browser."""

from pathlib import Path

from classes import scoring

NAMES = ["<b>bold</b>", "<img src=x onerror=alert(1)>", "</script><script>alert(1)</script>", "Dvořák, Jan"]


def test_a_page_of_three_thousand_students_sorts_searches_and_links(desk, browser, monkeypatch):
    names = NAMES + [f"Made Up {n}" for n in range(len(NAMES), 3000)]
    roster = "id;name\n" + "".join(f"s #{n};{name}\n" for n, name in enumerate(names))
    desk.write(
        {"roster.csv": roster, "course.toml": 'time_zone = "UTC"\n[assignments.quiz]\n[sheets]\nroster = "roster.csv"'}
    )
    # Rendering 3,000 students' text feedback would only take time.
    monkeypatch.setattr("grader.reports.text.render", lambda report: "")
    desk.grade({f"s #{n}/a.py": scoring((n + 3) % 11) if n % 100 else "def main(:" for n in range(3000)})

    page, noise = browser.new_page(), []
    page.on("dialog", noise.append)
    page.on("pageerror", noise.append)
    page.on("console", noise.append)
    page.goto(Path("grades/index.html").resolve().as_uri())
    rows = page.locator("#students tbody tr")

    def cell(row, column):
        return rows.nth(row).locator("td").nth(column).inner_text()

    assert rows.count() == 3000
    assert [cell(row, 1) for row in range(len(NAMES))] == NAMES
    assert "could not be loaded (30)" in page.locator("#attention").inner_text()
    assert page.locator(".mistake summary").all_inner_texts() == ["syntax error (30)"]
    assert sum(map(int, page.locator(".bars").first.locator(".number").all_inner_texts())) == 3000

    page.locator("#students button").nth(3).click()
    assert (cell(0, 3), cell(2999, 3)) == ("0 / 10", "10 / 10")
    page.locator("#students button").nth(3).click()
    assert cell(0, 3) == "10 / 10"
    page.fill("#search", "jan DVORAK")
    assert (rows.count(), page.locator("#count").inner_text()) == (1, "1 of 3000")
    rows.first.locator("a").click()
    assert page.locator("#points").inner_text() == "Points: 6 / 10"
    assert noise == []
    page.close()

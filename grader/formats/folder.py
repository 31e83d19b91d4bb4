"""The folder that `rlgrade grade` writes."""

from pathlib import Path

from grader.formats import json, pages, sheets, terminal
from grader.report import Report


def write_whole(path: Path, text: str) -> None:
    """A reader, or a crash, finds the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text, encoding="utf-8", newline="")
    draft.replace(path)


def write_feedback(folder: Path, report: Report) -> None:
    shown = report.for_student()
    write_whole(folder / f"{_feedback_path(report)}.txt", terminal.render(shown))
    write_whole(folder / f"{_feedback_path(report)}.json", json.render(shown))


def write_overview(folder: Path, reports: list[Report]) -> None:
    links = {(report.student, report.assignment): f"{_feedback_path(report)}.txt" for report in reports}
    write_whole(folder / "results.json", json.render(reports))
    write_whole(folder / "index.html", pages.templates.get_template("class.html").render(reports=reports, links=links))
    write_whole(folder / "grades.csv", sheets.grades_csv(reports))


def _feedback_path(report: Report) -> str:
    return f"feedback/{report.student}/{report.assignment}"

"""Each student's own folder: their grade in the course, how it came about, and what they may see of the tests."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.assignment.points import Points
from grader.classroom.attention import Kind
from grader.classroom.outputs.folder import folder_name, private_folder, write_whole
from grader.classroom.rules.standings import Standing
from grader.report import Report
from grader.reports import json, render, wording

_SUFFIXES = "json", "txt", "html"
_WHY_WITHHELD = {
    Kind.GRADER_FAILED: "the grader failed, which is not your fault",
    Kind.NOT_GRADABLE: "your files could not be graded as they are",
    Kind.EARLIER_NOT_GRADED: "one of your attempts could not be graded, and it may be your best",
    Kind.DRAFT: "your work is still a draft in Moodle",
    Kind.TIME_UNCLEAR: "it is unclear when the work was handed in",
    Kind.TIME_UNREAD: "it is unclear when the work was handed in",
    Kind.SEVERAL_TEAMS: "several teams list you as a member",
    Kind.OUT_OF_DATE: "the tests have changed, and your work has yet to be graded again",
}


def feedback_path(standing: Standing) -> str:
    """Without the format's suffix."""
    return f"feedback/{folder_name(standing.person.id)}/{standing.assignment}"


def course_report(standing: Standing) -> Report:
    """The report on the attempt that is shown, under the student's id and with their grade in the course."""
    report = standing.report or _without_tests(standing)
    return replace(report, student=standing.person.id, course_grade=standing.grade, course_note=explain(standing))


def _without_tests(standing: Standing) -> Report:
    """For a grade that rests on no attempt."""
    return Report(
        assignment=standing.assignment,
        student=standing.person.id,
        score=None,
        points=None,
        max_points=standing.max_points,
        init_failed=False,
        initiation_outputs="",
        confined=True,
        false_fail_rate=0,
        public_tests_left_out=0,
        hidden_tests_left_out=0,
        test_results=[],
    )


def as_record(report: Report, standing: Standing) -> dict[str, Any]:
    """For JSON. Its points are the course's, so that a program finds the same grade as a reader does."""
    grade = {
        "assignment": standing.assignment,
        "points": _json_number(standing.points),
        "bonusPoints": _json_number(standing.bonus),
        "maxPoints": standing.max_points,
        "testPoints": None if standing.withheld else report.points,
        "maxTestPoints": report.max_points,
    }
    return dict(msgspec.to_builtins(report)) | grade


def explain(standing: Standing) -> str | None:
    """In words for the student. None if the tests' points are the grade."""
    if standing.withheld:
        return (
            f"Your grade is withheld, because {_WHY_WITHHELD[standing.withheld.kind]}. This is not a zero. "
            "Your instructor has been told, and you get your grade once they have looked into it."
        )
    report, counted = standing.report, standing.counted
    if not report:
        return "Your instructor set these points. No tests were run." if standing.grade else None
    if standing.grade == wording.points(report) and counted is standing.shown:
        return None
    why = f" ({', '.join(standing.remarks)})" if standing.remarks else ""
    bonus = f", and {standing.bonus} bonus" if standing.bonus else ""
    text = f"In the course, this assignment gives you {standing.points} of {standing.max_points} points{bonus}{why}."
    if counted and counted.late and counted.override.points is None:
        text += f" When the work was handed in, {counted.on_offer} points were on offer."
    which = f" of attempt {shown.number}" if (shown := standing.shown) and counted is not shown else ""
    return text if report.score is None else f"{text} The tests{which} scored {wording.percent(report.score)}."


def write_feedback(out: Path, standings: Iterable[Standing], assignments: Collection[str]) -> None:
    """Any other feedback on `assignments` goes: a corrected roster can give work to another student."""
    with_a_grade = {out / feedback_path(each): each for each in standings if each.grade}
    # The folder as a whole is the class's results. Its files keep the usual rights, since they are to be sent out.
    private_folder(out / "feedback")
    names = {f"{name}.{suffix}" for name in assignments for suffix in _SUFFIXES}
    for path in list(out.glob("feedback/*/*")):
        if path.name in names and path.with_suffix("") not in with_a_grade:
            path.unlink()
            with suppress(OSError):  # other assignments' feedback may be left
                path.parent.rmdir()
    for stem, standing in with_a_grade.items():
        _write_one(stem, standing)


def _write_one(stem: Path, standing: Standing) -> None:
    """The JSON goes first and comes back last, so where it is up to date, the text is too. `write_pages` adds HTML."""
    shown = course_report(standing).for_student()
    record, text = Path(f"{stem}.json"), Path(f"{stem}.txt")
    content = json.render(as_record(shown, standing))
    if record.exists() and text.exists() and record.read_bytes() == content.encode():
        return
    record.unlink(missing_ok=True)
    write_whole(text, render(shown, "text"), private=False)
    write_whole(record, content, private=False)


def _json_number(points: Points | None) -> int | float | None:
    return points if points is None or isinstance(points, int) else float(points)

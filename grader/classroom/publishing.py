"""Writes a run's results: the sheets, the class page and each student's feedback."""

from collections.abc import Sequence
from pathlib import Path

from grader.classroom.batch import Batch
from grader.classroom.outputs import class_page, folder, sheets
from grader.classroom.outputs.moodle import filled_worksheet
from grader.classroom.outputs.overview import Overview
from grader.classroom.rules.attention import Attention, attention
from grader.classroom.rules.course import Course
from grader.classroom.rules.gradebook import Gradebook, make_gradebook
from grader.classroom.rules.standings import plain_standing
from grader.classroom.sheets.worksheet import Worksheet
from grader.classroom.store.attempts import Attempt
from grader.classroom.store.regrading import moves
from grader.classroom.store.store import Store
from grader.errors import needing_extra
from grader.reports import json


def publish(
    batch: Batch, course: Course | None, worksheet: Worksheet | None, doubts: Attention, out: Path
) -> tuple[Overview, list[str]]:
    """Also returns the names of the files that are ready to upload."""
    if course:
        book = make_gradebook(course, batch.attempts)
        standings = [line.standings[name] for name in batch.assignments for line in book.lines]
        doubts = doubts | book.doubts
    else:
        standings = [plain_standing(each) for each in batch.due if each.latest]
        standings.sort(key=lambda each: (each.assignment, each.student.id))
    uploads = {}
    for name in batch.assignments:
        own = [each for each in standings if each.assignment == name]
        if any(each.owner[:2] == (name, "canvas") for each in batch.attempts):
            uploads[f"canvas-{name}.csv"] = sheets.canvas_csv([[each] for each in own], canvas_columns(course))
        if worksheet:
            uploads[f"moodle-{name}.csv"], more = filled_worksheet(worksheet, own)
            doubts = doubts | more
    if not worksheet:
        old = [file for name in batch.assignments if (out / (file := f"moodle-{name}.csv")).exists()]
        doubts = doubts | {"Not brought up to date, since no --worksheet was given": old}
    shown = Overview(
        course.title if course else "", standings, attention(standings, doubts), moves(batch.known, batch.due)
    )
    folder.remove_other_feedback(out, standings)
    folder.write_feedback(out, standings)
    reports = [folder.own_report(each) for each in standings if each.attempt]
    files = {"results.json": json.render(reports), "index.html": class_page.render(shown)}
    for name, text in (files | uploads | {"grades.csv": sheets.grades_csv(standings)}).items():
        folder.write_whole(out / name, text)
    return shown, list(uploads)


def canvas_columns(course: Course | None) -> dict[str, str]:
    return {task.name: task.canvas_column for task in course.tasks} if course else {}


def publish_gradebook(
    book: Gradebook, worksheets: Sequence[tuple[str, Worksheet]], out: Path
) -> tuple[Attention, list[str]]:
    rows = [list(line.standings.values()) for line in book.lines]
    files = {
        "gradebook.csv": sheets.gradebook_csv(book),
        "canvas.csv": sheets.canvas_csv(rows, canvas_columns(book.course)),
    }
    doubts = dict(book.doubts)
    for name, worksheet in worksheets:
        files[f"moodle-{name}.csv"], more = filled_worksheet(worksheet, [line.standings[name] for line in book.lines])
        doubts |= {f"{topic} ({name})": lines for topic, lines in more.items()}
    for name, text in files.items():
        folder.write_whole(out / name, text)
    return attention([each for row in rows for each in row], doubts), list(files)


def similar_work(batch: Batch, course: Course | None, store: Store) -> Attention:
    with needing_extra("similarity", "--similarity"):
        from grader.classroom.similarity import find_likenesses

    students = make_gradebook(course, batch.attempts).students if course else {}

    def ids_of(attempt: Attempt) -> set[str]:
        known = students[attempt.owner].ids.values() if attempt.owner in students else ()
        return {attempt.sender.student, *(text.lower() for text in known)}

    lines = []
    for name, assignment in batch.assignments.items():
        latest = [each for each in batch.attempts if each.latest and each.assignment == name]
        template = b"\n".join(path.read_bytes() for each in assignment.folders for path in each.glob("template*.py"))
        for each in find_likenesses(latest, lambda attempt: store.submission(attempt.work), template, ids_of):
            lines.append(f"{name}, {each.share:.0%} alike: {', '.join(one.sender.label for one in each.attempts)}")
    return {"Similar code, for a person to compare. No points were changed": lines}

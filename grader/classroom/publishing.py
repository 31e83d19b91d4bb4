"""The one step that writes results. It rewrites every output for the whole course, from one gradebook."""

from collections.abc import Iterator
from pathlib import Path

from grader.classroom import continuity
from grader.classroom.attention import Kind, Notice
from grader.classroom.batch import Batch, current_sources
from grader.classroom.moves import Move, find_moves, published_grades
from grader.classroom.outputs import feedback, folder, sheets
from grader.classroom.outputs.canvas import canvas_uploads
from grader.classroom.outputs.moodle import moodle_upload
from grader.classroom.outputs.overview import Overview
from grader.classroom.outputs.uploads import Uploads
from grader.classroom.pages import course_page
from grader.classroom.pages.findings import compared_work, findings_of
from grader.classroom.pages.writing import write_pages
from grader.classroom.rules.course import Course
from grader.classroom.rules.gradebook import Gradebook, make_gradebook
from grader.classroom.rules.standings import WITHHELD
from grader.classroom.store.attempts import Attempt
from grader.classroom.store.memory import Likeness, Memory
from grader.classroom.store.store import Store
from grader.reports import json


def publish(batch: Batch, course: Course | None, store: Store, out: Path, similarity: bool = False) -> Overview:
    """Nothing is written until all is computed, so a sheet that is refused leaves every file as it was."""
    sources = current_sources(course, store)
    changes = list(continuity.out_of_date(sources, store.sources(), batch.attempts, batch.assignments))
    book = make_gradebook(course, batch.attempts, batch.memory, changes)
    known, earlier = store.attempts(), batch.memory.published
    if earlier is None:
        earlier = published_grades(make_gradebook(course, known, Memory())) if known else []
    grades = published_grades(book, earlier)
    moves = find_moves(earlier, grades, known, batch.attempts, book.course)

    uploads, first_uploads = _uploads(book, batch)
    notices = [*book.notices, *uploads.notices, *batch.notices, *_about_the_run(book, batch, out)]
    if any(name != "canvas.csv" for name in uploads.files):
        notices += _left_on_the_platform(moves, book)
    if similarity:
        batch = batch.remembering(likenesses=batch.memory.likenesses | _similar_work(book, batch, store))
    findings = findings_of(batch.memory.likenesses, book)
    notices += [finding.notice for finding in findings]
    tables = {"grades.csv": sheets.grades_csv(book)} | uploads.files
    if course:
        tables["gradebook.csv"] = sheets.gradebook_csv(book)
    overview = Overview(book, notices, moves, list(tables))
    records = [feedback.as_record(feedback.course_report(each), each) for each in book.standings if each.report]
    files = {"results.json": json.render(records), "index.html": course_page.render(overview, findings)} | tables

    assignments = {*store.sources(), *(task.name for task in book.course.tasks), *(each.assignment for each in earlier)}
    feedback.write_feedback(out, book.standings, assignments)
    write_pages(out, book, findings, store)
    for name in {f"canvas-{name}.csv" for name in assignments} | {f"moodle-{name}.csv" for name in first_uploads}:
        if name not in files:
            (out / name).unlink(missing_ok=True)
    for name, text in files.items():
        folder.write_whole(out / name, text)
    # Last, so that a run which is cut short tells of the same moves when it is resumed.
    place = continuity.place_of(course, out)
    batch = batch.remembering(course=place, published=grades, first_uploads=first_uploads, from_format_1=False)
    batch = batch.remembering(tables={task.name: task.key for task in course.tasks} if course else {})
    store.record(batch.sources, batch.attempts, batch.remembering(numbered=book.numbered).memory)
    return overview


def _uploads(book: Gradebook, batch: Batch) -> tuple[Uploads, dict[str, dict[str, str]]]:
    """Also returns the grades that were first written into each of Moodle's worksheets."""
    uploads, first_uploads = canvas_uploads(book), dict(batch.memory.first_uploads)
    for name in (task.name for task in book.course.tasks):
        if worksheet := batch.memory.worksheets.get(name):
            moodle, first_uploads[name] = moodle_upload(name, worksheet, book, first_uploads.get(name, {}))
            uploads.files |= moodle.files
            uploads.notices += moodle.notices
    return uploads, first_uploads


def _left_on_the_platform(moves: list[Move], book: Gradebook) -> Iterator[Notice]:
    """A row that has been joined with its student's leaves nothing behind."""
    with_a_row = {line.person.id for line in book.lines}
    for move in (each for each in moves if each.person in with_a_row or not each.reassigned):
        if move.before not in ("", WITHHELD) and move.after in ("", WITHHELD):
            cause = f"{move.person}, {move.assignment}: earlier uploads had {move.before}"
            yield Notice(Kind.STILL_ON_PLATFORM, cause)


def _about_the_run(book: Gradebook, batch: Batch, out: Path) -> Iterator[Notice]:
    arrived = {attempt.account for attempt in batch.arrived}
    for name, standings in book.by_assignment.items():
        for doubt in batch.memory.download_doubts.get(name, []):
            yield Notice(Kind.DOWNLOAD, doubt if name in batch.assignments else f"{doubt} ({name})")
        if any(not each.report.confined for each in standings if each.report):
            yield Notice(Kind.UNCONFINED, assignment=name)
        if name not in batch.memory.worksheets and (out / f"moodle-{name}.csv").exists():
            yield Notice(Kind.UPLOAD, f"moodle-{name}.csv is not up to date. Give its --worksheet again.")
        if any(account.assignment == name for account in arrived):
            present = {
                person for each in arrived if each.assignment == name for person in book.register.owners.get(each, [])
            }
            for standing in standings:
                if standing.person not in present and any(each.own for each in standing.reckonings):
                    yield Notice(Kind.ABSENT, "", standing.person, name)


def _similar_work(book: Gradebook, batch: Batch, store: Store) -> dict[str, list[Likeness]]:
    from grader.classroom.similarity import find_likenesses  # an optional part

    def ids_of(attempt: Attempt) -> set[str]:
        known = (text.lower() for person in book.register.owners[attempt.account] for text in person.all_ids)
        return {attempt.sender.student, *known}

    found = {}
    for name, assignment in batch.assignments.items():
        latest = [side.attempt for side in compared_work(book, name).values()]
        found[name] = find_likenesses(assignment, latest, lambda attempt: store.submission(attempt.work), ids_of)
    return found

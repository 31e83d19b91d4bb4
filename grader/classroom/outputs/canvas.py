"""Files for Canvas's gradebook. An empty cell would clear the grade there, so they hold none."""

import re
from collections.abc import Sequence

from grader.classroom.attention import Kind, Notice
from grader.classroom.outputs.sheets import to_csv
from grader.classroom.outputs.uploads import Uploads, as_number, clash
from grader.classroom.people.person import Person
from grader.classroom.rules.course import Task
from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.standings import Standing
from grader.settings_file import plain_key

_PERSON_HEADINGS = "Student", "ID", "SIS User ID", "SIS Login ID", "Section"
_EXCUSED = "EX"


def canvas_uploads(book: Gradebook) -> Uploads:
    """One file for each assignment. With a course file also canvas.csv, of those who have a grade in all of them."""
    uploads = Uploads()
    in_use = _uses_canvas(book)
    tasks = [task for task in book.course.tasks if task.name in book.by_assignment]
    grades = {task.name: _grades_to_set(task, book, uploads) for task in tasks}
    anywhere = {person for each in grades.values() for person in each}
    everywhere = [line.person for line in book.lines if tasks and all(line.person in each for each in grades.values())]
    incomplete = len(anywhere) - len(everywhere)
    if book.course.path:
        rows = [[grades[task.name][person] for task in tasks] for person in everywhere]
        uploads.files["canvas.csv"] = _table(tasks, rows, book)
        if incomplete:
            cause = (
                f"canvas.csv leaves out {incomplete} of {len(anywhere)} students, who have no grade in some of its "
                "columns. Upload each canvas-NAME.csv instead."
            )
            uploads.notices.append(Notice(Kind.UPLOAD, cause))
    for task in tasks:
        if in_use or (book.course.path and incomplete):
            rows = [[standing] for standing in grades[task.name].values()]
            uploads.files[f"canvas-{task.name}.csv"] = _table([task], rows, book)
    return uploads if in_use else Uploads(uploads.files)


def _uses_canvas(book: Gradebook) -> bool:
    return (
        any(account.platform == "canvas" for account in book.register.owners)
        or any("canvas" in person.ids for person in book.roster.people)
        or any(task.canvas_column != task.key for task in book.course.tasks)
    )


def _grades_to_set(task: Task, book: Gradebook, uploads: Uploads) -> dict[Person, Standing]:
    heading, grades = _heading(task, book), {}
    maximum = as_number(book.roster.canvas_maxima.get(heading, ""))
    if maximum not in (None, task.points):
        cause = f"Canvas has {maximum}, and the upload sets it to {task.points}"
        uploads.notices.append(Notice(Kind.OTHER_MAXIMUM, cause, assignment=task.name))
    for standing in book.by_assignment[task.name]:
        there = book.roster.canvas_grades.get(standing.person, {}).get(heading, "")
        if standing.total is not None and (obstacle := _obstacle(standing.person, there, book)):
            uploads.note(Kind.NOT_UPLOADED, obstacle, standing)
            continue
        uploads.notices += clash("Canvas", there, standing.total, standing)
        if standing.total is not None:
            grades[standing.person] = standing
    return grades


def _obstacle(person: Person, there: str, book: Gradebook) -> str:
    if there.upper() == _EXCUSED:
        return "Canvas has them excused"
    if person.on_roster or "canvas" in person.ids:
        return ""
    if any(kind.startswith("anonymous/") for kind in person.ids):
        return "Canvas takes no anonymous id. Download the submissions again once names are shown, and withdraw these"
    # Canvas falls back on the name, and would give the points to a namesake.
    if (
        book.roster.people
        or person in book.register.objections
        or len(book.register.directory.with_name(person.name)) > 1
    ):
        return "it is unclear who this is in Canvas"
    return ""


def _heading(task: Task, book: Gradebook) -> str:
    """Canvas's export has the column's number after its title, and that number is the surest way to name it."""
    wanted = plain_key(task.canvas_column)
    headings = next(iter(book.roster.canvas_grades.values()), {})
    found = [text for text in headings if wanted in (plain_key(text), plain_key(re.sub(r" \(\d+\)$", "", text)))]
    return found[0] if len(found) == 1 else task.canvas_column


def _table(tasks: Sequence[Task], rows: Sequence[Sequence[Standing]], book: Gradebook) -> str:
    table: list[Sequence[object]] = [(*_PERSON_HEADINGS, *(_heading(task, book) for task in tasks))]
    table.append(("Points Possible", "", "", "", "", *(task.points for task in tasks)))
    for row in rows:
        person = row[0].person
        sis = person.first("sis") or ("" if "canvas" in person.ids else person.first("id"))
        login = person.first("login") or person.first("email")
        table.append((person.name or person.id, person.first("canvas"), sis, login, "", *(each.total for each in row)))
    return to_csv(table)

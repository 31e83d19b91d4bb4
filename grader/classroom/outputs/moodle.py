"""Moodle's grading worksheet with our grades in it. Moodle skips an empty grade, so every other one is left empty."""

from collections.abc import Iterator

from grader.assignment.points import Points
from grader.classroom.attention import Kind, Notice
from grader.classroom.outputs.sheets import to_csv
from grader.classroom.outputs.uploads import Uploads, as_number, clash
from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.standings import Standing
from grader.classroom.sheets.worksheet import Participant, Worksheet

_CHANGED = (
    "Grades have changed since this worksheet was downloaded. If you have uploaded it before, Moodle skips them: "
    "download a new one for --worksheet, or tick 'Allow updating records that have been modified more recently'."
)


def moodle_upload(
    name: str, worksheet: Worksheet, book: Gradebook, first_upload: dict[str, str]
) -> tuple[Uploads, dict[str, str]]:
    """`first_upload` has the first grade that was written for each participant. It is returned with the new ones."""
    uploads = Uploads(notices=list(_about_the_work(name, worksheet, book)))
    standings = {each.person: each for each in book.by_assignment.get(name, [])}
    listed = [participant for participant in worksheet.participants if participant.cells]
    task = book.course.task(name)
    others = {as_number(each.maximum) for each in listed} - {None, task.points, task.points + task.bonus_points}
    for maximum in others:
        uploads.notices.append(
            Notice(Kind.MOODLES_MAXIMUM, f"{maximum} in Moodle and {task.points} here", assignment=name)
        )
    rows, grades, reached = [worksheet.headings], {}, set()
    for participant in listed:
        person = book.register.participants[name, participant.number]
        grade = _grade(participant, standings[person], uploads) if person in standings and not others else None
        cells = list(participant.cells)
        cells[worksheet.grade_position] = "" if grade is None else f"{float(grade):.10g}"
        if grade is not None:
            grades[participant.number] = cells[worksheet.grade_position]
        rows.append(cells)
        reached.add(person)
    uploads.files[f"moodle-{name}.csv"] = to_csv(rows)

    for standing in standings.values():
        if standing.total is not None and standing.person not in reached:
            uploads.note(Kind.NOT_UPLOADED, "no row in Moodle's worksheet is theirs", standing)
    if any(first_upload.get(number, grade) != grade for number, grade in grades.items()):
        uploads.notices.append(Notice(Kind.UPLOAD, _CHANGED, assignment=name))
    return uploads, grades | first_upload


def _grade(participant: Participant, standing: Standing, uploads: Uploads) -> Points | None:
    grade = standing.total
    if grade is not None:
        grade = max(min(grade, as_number(participant.maximum) or grade), 0)
        if participant.locked and as_number(participant.grade) != grade:
            uploads.note(Kind.NOT_UPLOADED, "their grade is locked in Moodle", standing)
            return None
        if grade != standing.total:
            uploads.note(Kind.CUT_TO_RANGE, f"{standing.total} as {grade}", standing)
    uploads.notices += clash("Moodle", participant.grade, grade, standing)
    return grade


def _about_the_work(name: str, worksheet: Worksheet, book: Gradebook) -> Iterator[Notice]:
    """Where the worksheet and the downloads do not tell the same story."""
    if worksheet.translated:
        yield Notice(Kind.TRANSLATED_WORKSHEET, assignment=name)
    standings = {line.person: line.standings[name] for line in book.lines}
    for participant in worksheet.participants:
        person = book.register.participants[name, participant.number]
        attempts = [each.attempt for each in standings[person].reckonings if each.own] if person in standings else []
        times = [attempt.last_time for attempt in attempts]
        last = None if participant.draft else participant.submitted_at
        if last and all(time and time.replace(tzinfo=None) < last for time in times):
            yield Notice(Kind.NEWER_ON_MOODLE, f"{last:%Y-%m-%d %H:%M}", person, name)
        from_moodle = [attempt.sender.submitted_at for attempt in attempts if attempt.sender.platform == "moodle"]
        if last and from_moodle.count(last) > 1 and book.course.task(name).deadlines:
            yield Notice(Kind.SAME_TIME, f"{last:%Y-%m-%d %H:%M}", person, name)
    for person, standing in standings.items():
        if f"moodle folder/{name}" in person.ids and standing.reckonings:
            yield Notice(Kind.NOT_IN_WORKSHEET, "", person, name)

"""Runs one student's attempts again and shows them in full, hidden tests too. No grade changes."""

import dataclasses
from pathlib import Path

from rich.console import Console

from grader.authoring.packing.filling import write_files
from grader.classroom.batch import Batch
from grader.classroom.outputs import folder
from grader.classroom.rules.course import Course
from grader.classroom.rules.gradebook import make_gradebook
from grader.classroom.rules.roster import Roster, Student
from grader.classroom.store.attempts import Attempt
from grader.classroom.store.regrading import Regrader, Run, reasons
from grader.classroom.store.store import Store
from grader.errors import CannotGrade
from grader.reports import render, terminal, wording
from grader.text import one_line, suggestion


def attempts_of(who: str, batch: Batch, course: Course | None) -> list[Attempt]:
    """`who` is an id, the platform's or the roster's, or else a name."""
    on_roster = make_gradebook(course, batch.known).students if course else {}
    people = {
        each.owner: on_roster.get(each.owner)
        or Student(each.sender.student, each.sender.name, {alias: alias for alias in each.sender.aliases})
        for each in batch.due
    }
    roster = Roster(people.values())
    found = (
        roster.with_id(who) or {person for owner, person in people.items() if owner[2] == who} or roster.with_name(who)
    )
    if len(found) > 1:
        raise CannotGrade(f"'{who}' could be {' or '.join(sorted(each.label for each in found))}. Give the id.")
    if not found:
        hint = suggestion(who, [text for each in roster.students for text in (each.id, each.name)], listing=False)
        raise CannotGrade(f"Nobody called '{who}' has handed anything in. {hint}")
    return [each for each in batch.due if people[each.owner] in found]


def reproduce(attempts: list[Attempt], regrader: Regrader, run: Run, store: Store, out: Path, console: Console) -> int:
    """Returns the exit code."""
    finished = dict(run([dataclasses.replace(regrader.order(each), curves=True) for each in attempts]))
    for position, attempt in enumerate(attempts):
        fresh = regrader.graded(attempt, finished[position])
        number = 1 + sum(each.assignment == attempt.assignment for each in attempts[:position])
        terminal.show(fresh.report, console)
        lines = [f"This is attempt {number}. {_compared(attempt, fresh)}"]
        lines += [
            f"Graded {each.time:%Y-%m-%d %H:%M} UTC: {wording.points(each.report)}" for each in store.history(attempt)
        ]
        place = out / "appeals" / folder.folder_name(attempt.sender.student) / f"{attempt.assignment}-{number}"
        folder.write_whole(place / "report.html", render(fresh.report, "html"))
        write_files(place / "files", store.submission(attempt.work).files)
        lines.append(f"The files and the full report, with the hidden tests' details, are in {place}")
        console.out("\n".join(one_line(line, 2000) for line in lines) + "\n")
    return 2 if any(outcome.result.verdict == "grader_error" for each in finished.values() for outcome in each) else 0


def _compared(stored: Attempt, fresh: Attempt) -> str:
    if stored.grading is None:
        return "It has not been graded before."
    before, after = (
        [(one.test_name, one.verdict, one.score) for one in each.report.test_results] for each in (stored, fresh)
    )
    if (before, stored.report.points) == (after, fresh.report.points):
        return "Its verdicts and points are the recorded ones."
    return f"The record says {wording.points(stored.report)}, but {'; '.join(reasons(stored, fresh))}."

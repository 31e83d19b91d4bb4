"""Runs one student's attempts again and shows them in full, hidden tests too. No grade changes."""

import shutil
from pathlib import Path

from rich.console import Console

from grader.authoring.packing.filling import write_files
from grader.classroom.outputs import folder
from grader.classroom.rules.standings import Standing
from grader.classroom.store.attempts import Attempt
from grader.classroom.store.regrading import Regrader, RunOrders, what_changed
from grader.classroom.store.store import Store
from grader.reports import pages, terminal, wording
from grader.text import one_line


def reproduce(
    standings: list[Standing], regrader: Regrader, run: RunOrders, store: Store, out: Path, console: Console
) -> int:
    """Returns the exit code."""
    cases = [(standing, reckoning) for standing in standings for reckoning in standing.reckonings]
    orders = [regrader.order(reckoning.attempt) for _, reckoning in cases]
    finished = dict(run(orders))
    appeals = folder.private_folder(out / "appeals")
    for position, (standing, reckoning) in enumerate(cases):
        attempt = reckoning.attempt
        fresh = regrader.graded(attempt, finished[position])
        terminal.show(fresh.report, console)
        lines = [f"This is attempt {reckoning.number}. {_compared(attempt, fresh)}"]
        lines += [
            f"Graded {each.time:%Y-%m-%d %H:%M} UTC: {wording.points(each.report)}" for each in store.history(attempt)
        ]
        lines.append(f"In the course: {'; '.join([standing.grade, *standing.remarks])}")
        place = appeals / folder.folder_name(standing.person.id) / f"{attempt.assignment}-{reckoning.number}"
        files = store.submission(attempt.work).files
        folder.write_whole(place / "report.html", pages.render(fresh.report, files, standing.person.name))
        shutil.rmtree(place / "files", ignore_errors=True)  # after a withdrawal, the number may be another attempt's
        write_files(place / "files", files)
        lines.append(f"The files and the full report, with the hidden tests' details, are in {place}")
        console.out("\n".join(one_line(line, 2000) for line in lines) + "\n")
    return 2 if any(outcome.result.verdict == "grader_error" for each in finished.values() for outcome in each) else 0


def _compared(stored: Attempt, fresh: Attempt) -> str:
    before, after = (
        [(one.test_name, one.verdict, one.score) for one in each.report.test_results] for each in (stored, fresh)
    )
    if (before, stored.report.points) == (after, fresh.report.points):
        return "Its verdicts and points are the recorded ones."
    return f"The record says {wording.points(stored.report)}, but {'; '.join(what_changed(stored, fresh))}."

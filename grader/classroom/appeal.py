"""Runs one student's attempts again and shows them in full, hidden tests too. No grade changes.

Also finds the student or the sender that an option names.
"""

import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

from rich.console import Console

from grader.authoring.packing.filling import write_files
from grader.classroom.outputs import folder
from grader.classroom.people.person import Person
from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.standings import Standing
from grader.classroom.store.attempts import Account, Attempt
from grader.classroom.store.regrading import Regrader, RunOrders, what_changed
from grader.classroom.store.store import Store
from grader.errors import CannotGrade
from grader.reports import pages, terminal, wording
from grader.text import one_line, suggestion


def standings_of(who: str, assignments: Collection[str], book: Gradebook) -> list[Standing]:
    """Those in which the student has an attempt. `who` is any of their ids, or else their name."""
    standings = [each for each in book.standings if each.assignment in assignments and each.reckonings]
    person = _find_person(who, {each.person for each in standings}, book)
    return [each for each in standings if each.person is person]


def account_to_withdraw(who: str, attempts: Sequence[Attempt], book: Gradebook) -> Account:
    """The one sender that was graded under this id. A student's name or other id will do if they have only one."""
    senders = {each.account: each.sender for each in attempts}
    found = [one for one, sender in senders.items() if who in (sender.student, *sender.aliases, _full_id(one))]
    if not found:
        owners = {account: book.register.owners.get(account, []) for account in senders}
        person = _find_person(who, {each for people in owners.values() for each in people}, book)
        found = [account for account, people in owners.items() if person in people]
        if shared := [account for account in found if len(owners[account]) > 1]:
            raise CannotGrade(f"'{who}' handed in with a group. To withdraw its work, give '{_full_id(shared[0])}'.")
    if len(assignments := sorted({account.assignment for account in found})) > 1:
        raise CannotGrade(f"'{who}' has work in {' and '.join(assignments)}. Say which to withdraw with -a.")
    if len(found) > 1:
        choices = " or ".join(f"'{_full_id(account)}'" for account in found)
        raise CannotGrade(f"'{who}' was graded under several ids. Say which to withdraw: {choices}.")
    return found[0]


def _full_id(account: Account) -> str:
    return f"{account.platform} {account.sender}"


def _find_person(who: str, candidates: set[Person], book: Gradebook) -> Person:
    directory = book.register.directory
    found = directory.with_id(who) or {each for each in candidates if who in each.all_ids} or directory.with_name(who)
    if len(found := found & candidates) > 1:
        raise CannotGrade(f"'{who}' could be {' or '.join(sorted(each.label for each in found))}. Give the id.")
    if not found:
        hint = suggestion(who, [text for each in candidates for text in (each.id, each.name)], listing=False)
        raise CannotGrade(f"Nobody called '{who}' has handed anything in. {hint}")
    return found.pop()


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

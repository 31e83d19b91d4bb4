"""Grade a class on all tests, with student code confined. Only what has changed is run again."""

import argparse
import dataclasses
import importlib
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import options as shared
from grader.errors import CannotGrade, needing_extra

if TYPE_CHECKING:
    from grader.classroom.batch import Batch
    from grader.classroom.rules.course import Course
    from grader.classroom.running import Machines
    from grader.classroom.store.store import Store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        type=Path,
        nargs="?",
        metavar="PATH",
        help="a platform's download, or a folder or .zip with a subfolder for each student (default: what DIR holds)",
    )
    shared.add_assignment(parser)
    shared.add_results_folder(parser)
    add_course(parser)
    parser.add_argument(
        "--worksheet", type=Path, metavar="FILE", help="Moodle's grading worksheet, to read and fill in"
    )
    parser.add_argument("--switch-worksheet", action="store_true", help="forget the last worksheet, a wrong one")
    parser.add_argument("--student", metavar="ID", help="only run this student's work again, and show it in full")
    parser.add_argument("--withdraw", metavar="ID", help="stop counting what was graded under this id by mistake")
    parser.add_argument("--new-secret", action="store_true", help="grade everything again, with another secret")
    parser.add_argument("--similarity", action="store_true", help="also flag submissions that are much alike")
    parser.add_argument("--afresh", action="store_true", help="run everything, even what has not changed")
    shared.add_jobs(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("--trust-network", action="store_true", help="allow a scheduler without TLS")
    parser.add_argument("--unconfined", action="store_true", help="let student code do all that you can do")


def add_course(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--course", type=Path, metavar="FILE", help="deadlines and sheets (default: course.toml here, or the last one)"
    )
    parser.add_argument("--switch-course", action="store_true", help="accept another course file than the last one")
    parser.add_argument(
        "--drop", action="append", default=[], metavar="NAME", help="accept that the course file leaves NAME out"
    )


def course_for(options: argparse.Namespace, store: "Store | None") -> "Course | None":
    from grader.classroom.attachment import attached
    from grader.classroom.continuity import find_course
    from grader.classroom.store.memory import Memory

    course = find_course(options.course, options.out, store.memory() if store else Memory(), options.switch_course)
    return attached(course, store, options.drop) if course and store else course


def run(options: argparse.Namespace) -> int:
    from grader.assignment.packages import require_packages
    from grader.classroom import appeal, batch, continuity, lookup
    from grader.classroom.outputs import class_terminal
    from grader.classroom.publishing import publish
    from grader.classroom.rules.gradebook import make_gradebook
    from grader.classroom.store.basis import secret_fingerprint
    from grader.classroom.store.regrading import Regrader
    from grader.reports import terminal
    from grader.seeds import class_secret

    if options.similarity:
        with needing_extra("similarity", "--similarity"):  # now, rather than after the whole class has been graded
            importlib.import_module("grader.classroom.similarity")
    console, withdrawal = terminal.console(), ""
    with ExitStack() as stack:
        work, course, store = _gather(options, stack)
        if (options.student or options.withdraw) and not all(each.grading for each in work.due):
            raise CannotGrade("--student and --withdraw are for work that has been graded. Grade the download first.")
        secret = class_secret()
        if continuity.is_another_secret(secret, work.memory):
            if not options.new_secret or options.student:
                raise continuity.wrong_secret(options.out)
            everything = batch.from_store(None, course, store).assignments
            work = dataclasses.replace(work, assignments=everything | work.assignments)
        if options.withdraw:
            book = make_gradebook(course, work.attempts, work.memory)
            account = lookup.account_to_withdraw(options.withdraw, work.due, book)
            gone = [each for each in work.attempts if each.account == account]
            withdrawal = (
                f"Withdrew {len(gone)} attempt(s) at {account.assignment}, graded under {gone[0].sender.label}."
            )
            work = work.without([account]).remembering(numbered=book.numbered)  # an older store has no numbers yet
        for assignment in work.assignments.values():
            require_packages(assignment.name, assignment.spec.packages)

        machines = _machines(options, work)
        regrader = Regrader(store, work.assignments, secret, confined=not options.unconfined)
        if options.student:
            book = make_gradebook(course, work.attempts, work.memory)
            standings = lookup.standings_of(options.student, work.assignments, book)
            return appeal.reproduce(standings, regrader, machines.run, store, options.out, console)
        work = work.with_results(regrader.regrade(work.due, machines.run, options.afresh))
        work = work.remembering(secret=secret_fingerprint(secret))
        overview = publish(work, course, store, options.out, options.similarity)

    class_terminal.show_assignments(overview, work.assignments, console)
    class_terminal.show_attention(overview, console)
    if withdrawal:
        console.print(f"\n{withdrawal}", soft_wrap=True)
    known = "" if regrader.runs == len(work.due) else "; the others' results were known"
    console.print(f"\nRan {regrader.runs} of {len(work.due)} submissions{known}.")
    console.print(f"Wrote index.html, {', '.join(overview.files)} and feedback to {options.out}", soft_wrap=True)
    graded = (each for each in overview.book.standings if each.assignment in work.assignments)
    return 2 if any(each.status == "grader_error" for each in graded) else 0


def _gather(options: argparse.Namespace, stack: ExitStack) -> tuple["Batch", "Course | None", "Store"]:
    """Opens the store, and joins the download and the worksheet with it. A download that is refused makes no store."""
    from grader.classroom import batch
    from grader.classroom.downloads.reading import open_download
    from grader.classroom.known_names import what_is_known
    from grader.classroom.sheets.worksheet import read_worksheet
    from grader.classroom.store.database import has_store
    from grader.classroom.store.store import open_store

    out, store = options.out, None
    if has_store(out) or not options.path:
        store = stack.enter_context(open_store(out, create=False))
    course = course_for(options, store)
    if options.switch_worksheet and not options.worksheet:
        raise CannotGrade("--switch-worksheet needs the right worksheet. Give it with --worksheet.")
    worksheet = read_worksheet(options.worksheet) if options.worksheet else None
    if store and not options.path:
        work = batch.from_store(options.assignment, course, store)
    else:
        known = what_is_known(options.assignment, course, store, [out, options.worksheet or out])
        with open_download(options.path, options.assignment, known) as download:
            assignments = {reference: batch.resolve(reference, course) for reference in download.hand_ins}
            if store is None:
                store = stack.enter_context(open_store(out, create=True))
                # Another grader may have made the store meanwhile.
                course = course_for(options, store)
                assignments = {reference: batch.resolve(reference, course) for reference in assignments}
            work = batch.from_download(download, assignments, store)
    if worksheet:
        work = work.with_worksheet(worksheet, options.worksheet, options.switch_worksheet)
    return work, course, store


def _machines(options: argparse.Namespace, work: "Batch") -> "Machines":
    from grader.classroom.running import Machines
    from grader.sandbox.launcher import UNCONFINED, Sandbox
    from grader.seeds import secret_file

    folders = (folder for each in work.assignments.values() for folder in each.folders)
    private = options.path or options.out, options.out, secret_file(), *folders
    sandbox = UNCONFINED if options.unconfined else Sandbox(private=private)
    return Machines(sandbox, options.jobs, options.scheduler, options.trust_network)

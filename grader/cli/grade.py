"""Grade a class on all tests, with student code confined. Only what has changed is run again."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from grader.cli import options as shared
from grader.errors import CannotGrade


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
    parser.add_argument(
        "--course", type=Path, metavar="FILE", help="deadlines and sheets (default: course.toml, if here)"
    )
    parser.add_argument(
        "--worksheet", type=Path, metavar="FILE", help="Moodle's grading worksheet, to read and fill in"
    )
    parser.add_argument("--student", metavar="ID", help="only run this student's work again, and show it in full")
    parser.add_argument("--withdraw", metavar="ID", help="stop counting what was graded under this id by mistake")
    parser.add_argument("--similarity", action="store_true", help="also flag submissions that are much alike")
    parser.add_argument("--afresh", action="store_true", help="run everything, even what has not changed")
    shared.add_jobs(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("--trust-network", action="store_true", help="allow a scheduler without TLS")
    parser.add_argument("--unconfined", action="store_true", help="let student code do all that you can do")


def run(options: argparse.Namespace) -> int:
    from grader.classroom import appeal, batch, publishing
    from grader.classroom.downloads.reading import open_classroom
    from grader.classroom.outputs import class_terminal
    from grader.classroom.rules.course import COURSE_FILE, read_course
    from grader.classroom.running import Machines
    from grader.classroom.sheets.worksheet import read_worksheet
    from grader.classroom.store.regrading import Regrader
    from grader.classroom.store.store import open_store
    from grader.reports import terminal
    from grader.sandbox.launcher import UNCONFINED, Sandbox
    from grader.seeds import class_secret, secret_file

    course = read_course(options.course or COURSE_FILE) if options.course or COURSE_FILE.is_file() else None
    worksheet = read_worksheet(options.worksheet) if options.worksheet else None
    console, doubts = terminal.console(), {}
    with ExitStack() as stack:
        if options.path:
            found = open_classroom(
                options.path, options.assignment, lambda name: batch.is_assignment(name, course), options.out
            )
            with found as classroom:
                assignments = {reference: batch.resolve(reference, course) for reference in classroom.hand_ins}
                if worksheet:
                    classroom.hand_ins = {name: worksheet.completed(each) for name, each in classroom.hand_ins.items()}
                store = stack.enter_context(open_store(options.out, create=True))
                work, absent = batch.from_download(classroom, assignments, store)
            doubts["In the download"] = classroom.doubts
            doubts["Not in this download, so their earlier files still count"] = absent
        else:
            store = stack.enter_context(open_store(options.out, create=False))
            work = batch.from_store(options.assignment, course, store)
        if worksheet and len(work.assignments) > 1:
            raise CannotGrade("A worksheet is for one assignment. Say which with -a.")
        if options.withdraw:
            work = work.without(appeal.attempts_of(options.withdraw, work, course))

        folders = (folder for each in work.assignments.values() for folder in each.private_folders)
        private = options.path or options.out, options.out, secret_file(), *folders
        sandbox = UNCONFINED if options.unconfined else Sandbox(private=private)
        machines = Machines(sandbox, options.jobs, options.scheduler, options.trust_network)
        regrader = Regrader(store, work.assignments, class_secret(), confined=not options.unconfined)
        if options.student:
            attempts = appeal.attempts_of(options.student, work, course)
            return appeal.reproduce(attempts, regrader, machines.run, store, options.out, console)

        work = work.with_results(regrader.regrade(work.due, machines.run, options.afresh))
        if options.similarity:
            doubts |= publishing.similar_work(work, course, store)
        if options.unconfined:
            doubts["Student code ran unconfined"] = list(work.assignments)
        overview, uploads = publishing.publish(work, course, worksheet, doubts, options.out)
        # Last, so that a run which is cut short tells of the same moves when it is resumed.
        work.record_in(store)

    class_terminal.show_overview(overview, console)
    known = "" if regrader.runs == len(work.due) else "; the others' results were known"
    console.print(f"\nRan {regrader.runs} of {len(work.due)} submissions{known}.")
    console.print(
        f"Wrote {', '.join(['index.html', 'grades.csv', *uploads])} and feedback to {options.out}", soft_wrap=True
    )
    return 2 if any(each.status == "grader_error" for each in overview.standings) else 0

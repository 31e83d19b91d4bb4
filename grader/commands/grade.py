"""Grade a class on all tests, with student code confined."""

import argparse
import functools
from pathlib import Path

from grader.commands import options as shared
from grader.errors import CannotGrade
from grader.text import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a folder or .zip with a subfolder for each student")
    shared.add_assignment(parser)
    parser.add_argument("--out", type=Path, default=Path("grades"), metavar="DIR", help="for results (default: grades)")
    shared.add_jobs(parser)
    parser.add_argument("--unconfined", action="store_true", help="let student code do all that you can do")


def run(options: argparse.Namespace) -> int:
    from rich.progress import track

    from grader.assignment.loading import find_assignment
    from grader.formats import folder, terminal
    from grader.grading.pipeline import Order, run_orders
    from grader.intake.classroom import open_classroom
    from grader.intake.submission import read_submission
    from grader.run.launcher import UNCONFINED, Sandbox
    from grader.run.probe import confinement_problem
    from grader.seeds import class_secret, secret_file

    with open_classroom(options.path, options.assignment, options.out) as classroom:
        assignments = {name: find_assignment(name) for name in {each.assignment for each in classroom.hand_ins}}
        private = options.path, options.out, secret_file(), *(each.folder for each in assignments.values())
        sandbox = UNCONFINED if options.unconfined else Sandbox(private=private)
        if not options.unconfined and (problem := confinement_problem(sandbox)):
            raise CannotGrade(
                f"Student code cannot be confined here: {problem}. See `rlgrade doctor`. "
                "To run it with all your rights, add --unconfined."
            )
        options.out.mkdir(parents=True, exist_ok=True)
        secret = class_secret()
        orders = []
        for each in classroom.hand_ins:
            assignment, read = assignments[each.assignment], functools.partial(read_submission, each.path, each.student)
            orders.append(Order(assignment, each.student, read, secret, tuple(assignment.tests)))

        finished = {}
        progress = terminal.console(stderr=True)
        graded = run_orders(orders, sandbox, options.jobs)
        # Without a refreshing thread, since the judging processes are forked from this one.
        for position, outcomes in track(graded, "Grading", len(orders), auto_refresh=False, console=progress):
            finished[position] = report = orders[position].report(outcomes)
            folder.write_feedback(options.out, report)
    reports = [finished[position] for position in sorted(finished)]
    folder.write_overview(options.out, reports)

    console = terminal.console()
    console.print(terminal.class_table(reports))
    for name in classroom.passed_over:
        console.print(f"Not graded, since it is not a submission: {one_line(name)}")
    if options.unconfined:
        console.print("Student code ran unconfined.")
    console.print(f"Wrote grades.csv, index.html and feedback to {options.out}", soft_wrap=True)
    return 2 if any(report.points is None for report in reports) else 0

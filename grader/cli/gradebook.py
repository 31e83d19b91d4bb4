"""Add up a semester from the stored results and the course's sheets. No student code runs."""

import argparse
from pathlib import Path

from grader.cli import options as shared
from grader.cli.grade import add_course, course_for
from grader.errors import CannotGrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_course(parser)
    shared.add_results_folder(parser)
    parser.add_argument(
        "--worksheet", type=Path, action="append", default=[], metavar="FILE", help="fill in this Moodle worksheet too"
    )


def run(options: argparse.Namespace) -> int:
    from grader.classroom.batch import Batch
    from grader.classroom.outputs import class_terminal
    from grader.classroom.publishing import publish
    from grader.classroom.sheets.worksheet import read_worksheet
    from grader.classroom.store.store import open_store
    from grader.reports import terminal

    with open_store(options.out, create=False) as store:
        course = course_for(options, store)
        if course is None:
            raise CannotGrade(
                "A gradebook needs a course file. Write course.toml, or name it with --course. The shortest has "
                'the line time_zone = "UTC", and a line such as [assignments.bandits] for each assignment.'
            )
        if not store.sources():
            raise CannotGrade(f"Nothing has been graded into {options.out} yet. Run `rlgrade grade PATH` first.")
        work = Batch(store.attempts(), store.memory())
        for path in options.worksheet:
            work = work.with_worksheet(read_worksheet(path), path)
        overview = publish(work, course, store, options.out)
    console = terminal.console()
    class_terminal.show_gradebook(overview.book, console)
    class_terminal.show_attention(overview, console)
    console.print(f"\nWrote index.html, {', '.join(overview.files)} and feedback to {options.out}", soft_wrap=True)
    return 0

"""Add up a semester from the stored results and the course's sheets. No student code runs."""

import argparse
from pathlib import Path

from grader.cli import options as shared
from grader.errors import CannotGrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--course", type=Path, metavar="FILE", help="(default: course.toml)")
    shared.add_results_folder(parser)
    parser.add_argument(
        "--worksheet", type=Path, action="append", default=[], metavar="FILE", help="fill in this Moodle worksheet too"
    )


def run(options: argparse.Namespace) -> int:
    from grader.classroom.outputs import class_terminal
    from grader.classroom.publishing import publish_gradebook
    from grader.classroom.rules.course import COURSE_FILE, read_course
    from grader.classroom.rules.gradebook import make_gradebook
    from grader.classroom.sheets.worksheet import read_worksheet
    from grader.classroom.store.store import open_store
    from grader.reports import terminal

    course = read_course(options.course or COURSE_FILE)
    with open_store(options.out, create=False) as store:
        book = make_gradebook(course, store.attempts())
        worksheets = []
        for path in options.worksheet:
            worksheet = read_worksheet(path)
            # Moodle numbers its participants anew for each assignment.
            numbers = {each.number for each in worksheet.participants}
            names = {name for name, platform, student in book.students if platform == "moodle" and student in numbers}
            if len(names) != 1:
                raise CannotGrade(
                    f"Cannot tell which assignment {path} is for. Give it to `rlgrade grade` with its download."
                )
            worksheets.append((names.pop(), worksheet))
        attention, written = publish_gradebook(book, worksheets, options.out)
    console = terminal.console()
    class_terminal.show_gradebook(book, console)
    class_terminal.show_attention(attention, console)
    console.print(f"\nWrote {', '.join(written)} to {options.out}", soft_wrap=True)
    return 0

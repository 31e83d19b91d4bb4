"""Check one submission against the public tests."""

import argparse
import os
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import options as shared
from grader.errors import CannotGrade
from grader.reports import FORMATS, render
from grader.text import one_line

if TYPE_CHECKING:
    from grader.grading.pipeline import Order
    from grader.report import Report

_FORMAT_OF_SUFFIX = {".json": "json", ".html": "html", ".htm": "html", ".xml": "junit", ".md": "markdown"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", type=Path, nargs="?", metavar="PATH", help="a .py file, notebook, folder or archive (default: here)"
    )
    shared.add_assignment(parser)
    parser.add_argument("--format", type=str.lower, choices=FORMATS, help="default: by the name of --output, or text")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write that format here, and show the text too")
    parser.add_argument("--test", action="append", metavar="NAME", help="run only this test; may be repeated")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--debug", action="store_true", help="run one --test in this process, for breakpoint() and print")
    mode.add_argument("--seeds", type=shared.count, metavar="N", help="try N seeds, and estimate the odds of passing")
    mode.add_argument("--list-tests", action="store_true", help="only name the public tests, one on each line")
    shared.add_jobs(parser)


def run(options: argparse.Namespace) -> int:
    from msgspec import structs

    from grader.grading.pipeline import grade
    from grader.sandbox.launcher import Sandbox

    suffix = options.output.suffix.lower() if options.output else ""
    options.format = options.format or _FORMAT_OF_SUFFIX.get(suffix, "text")
    if options.output and (suffix in (".py", ".ipynb", ".zip") or options.output.is_dir()):
        raise CannotGrade(f"--output names the report to write, such as report.html. It cannot be {options.output}.")
    path, order = _order(options)
    folder = path if path.is_dir() else path.parent
    if levels := (order.read().chosen or "").count("/"):  # the file brought its package along
        folder = folder.absolute().parents[levels - 1]
    sandbox = Sandbox(private=order.assignment.private_folders, required=False)
    if options.list_tests:
        print(*order.tests, sep="\n")
        return 0
    if options.seeds:
        from grader.grading.odds import measure_odds
        from grader.reports.odds import render_odds

        if options.format not in ("text", "json") or options.output:
            raise CannotGrade("--seeds prints text or JSON. Leave out --output and any other --format.")
        odds = measure_odds(order, options.seeds, sandbox, options.jobs)
        print(render_odds(odds, options.format), end="")
        return 0 if all(each.passed == each.seeds for each in odds) else 1
    if options.debug:
        from grader.grading.debugging import debug

        if len(order.tests) != 1:
            raise CannotGrade(f"--debug needs --test NAME, with one of these names: {', '.join(order.tests)}.")
        if path.suffix.lower() == ".zip":
            raise CannotGrade(f"--debug cannot run an archive. Unpack {path.name} first.")
        report = debug(order, folder)
    else:
        [report] = grade([order], sandbox, options.jobs)
    _publish(structs.replace(report, check_command=_command(options)), order, options, folder)
    return 2 if report.points is None else 0 if report.status == "passed" else 1


def _command(options: argparse.Namespace) -> str:
    """This one, without its options for tests and output."""
    path = [options.path.as_posix()] if options.path else []
    assignment = ["-a", str(options.assignment)] if options.assignment else []
    return one_line(shlex.join(["rlgrade", "check", *path, *assignment]), 1000)


def _order(options: argparse.Namespace) -> tuple[Path, "Order"]:
    from grader.assignment.handout_settings import handout_around, locate_tests
    from grader.assignment.loading import load_assignment
    from grader.grading.pipeline import Order
    from grader.seeds import practice_secret
    from grader.submission.files import MAX_MEGABYTES
    from grader.submission.submission import read_submission

    handout = handout_around(options.path or Path())
    path = options.path or handout or Path()
    submission = read_submission(path, one_line(path.resolve().name), with_neighbours=True)
    nearest = handout or handout_around(Path())
    if options.assignment:
        place = _locate(options.assignment, nearest)
    elif not handout and len(names := submission.named_assignments()) == 1:
        place = _locate(names.pop(), nearest)
    elif nearest:
        place = locate_tests(nearest)
    else:
        raise CannotGrade(
            submission.refusal or f"Cannot tell which assignment {path.resolve()} is for. Name it with -a."
        )
    assignment = load_assignment(*place)
    if assignment.spec.limits.submission_mb != MAX_MEGABYTES:
        megabytes = assignment.spec.limits.submission_mb  # its own limit was not known at the first reading
        submission = read_submission(path, submission.student, with_neighbours=True, megabytes=megabytes)
    asked = {name for each in options.test or () for name in assignment.tests_named(each)}
    if hidden := asked - set(assignment.public_tests):
        raise CannotGrade(f"{hidden.pop()} is a hidden test, which only `rlgrade grade` runs.")
    tests = tuple(name for name in assignment.public_tests if name in asked or not asked)
    if not tests:
        raise CannotGrade(f"All tests of {assignment.name} are hidden, so there is nothing to check.")
    order = Order(assignment, submission.student, lambda: submission, practice_secret(), tests)
    return path, replace(order, curves=options.format == "html")


def _locate(name: str, handout: Path | None) -> tuple[Path, str | None]:
    """A handout's checker has no bundled assignments, so there the name may mean the handout's own."""
    from grader.assignment.handout_settings import is_handout_of, locate_tests
    from grader.assignment.layers import locate

    try:
        return locate(name)
    except CannotGrade:
        if not (handout and is_handout_of(name, handout)):
            raise
    return locate_tests(handout)


def _rendered(report: "Report", order: "Order", format_name: str) -> str:
    if format_name != "html":
        return render(report, format_name)
    from grader.reports import pages

    return pages.render(report, order.read().files)  # a page quotes the code


def _publish(report: "Report", order: "Order", options: argparse.Namespace, folder: Path) -> None:
    if options.output:
        options.output.parent.mkdir(parents=True, exist_ok=True)
        options.output.write_text(_rendered(report, order, options.format), encoding="utf-8")
    as_text = options.output or options.format == "text"
    if as_text and (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")):
        from grader.reports import terminal  # slow to import

        terminal.show(report, terminal.console())
    elif as_text:
        print(render(report, "text"), end="")
    else:
        print(_rendered(report, order, options.format), end="")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        from grader.reports import github

        # The runner reads both streams, and the standard one may be somebody's file.
        print(github.annotations(report, folder), end="", file=sys.stdout if as_text else sys.stderr)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as stream:
            stream.write(render(report, "markdown"))

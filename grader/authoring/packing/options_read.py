"""Finds the options that tests read, by running them. A name such as f"bar_{level}" does not show in their code."""

import functools
from contextlib import closing, suppress
from dataclasses import replace

from grader.assignment.check_decorator import CheckFunction
from grader.assignment.loading import Assignment
from grader.checks.test import Test
from grader.errors import CannotGrade
from grader.grading.job import Job, run_job
from grader.sandbox.launcher import Launcher, Sandbox
from grader.seeds import practice_secret
from grader.submission.submission import read_submission


def options_read_by(assignment: Assignment, names: tuple[str, ...]) -> set[str]:
    """On the solution and on the template, so that both a pass and a failure are seen."""
    read: set[str] = set()

    def watched(function: CheckFunction, test: Test) -> float | None:
        try:
            return function(test)
        finally:
            read.update(test.options.keys_read)

    tests = {
        name: replace(case, check=replace(case.check, function=functools.partial(watched, case.check.function)))
        for name, case in assignment.tests.items()
    }
    watching = replace(assignment, tests=tests)
    with closing(Launcher(Sandbox(private=assignment.private_folders, required=False))) as launcher:
        for name in ("solution", "template"):
            with suppress(CannotGrade):  # `verify` is the one to miss the file
                submission = read_submission(assignment.program(name), name, with_neighbours=True)
                run_job(Job(watching, submission, names, practice_secret(0)), launcher)
    return read

"""Show that an assignment is sound, by grading its own right and wrong examples."""

import argparse

from grader.cli import options as shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("assignments", nargs="*", metavar="ASSIGNMENT", help="names or folders (default: all bundled)")
    parser.add_argument("--seeds", type=shared.count, default=1, metavar="N", help="grade under N secrets (default: 1)")
    parser.add_argument(
        "--mutate", action="store_true", help="also show the mutants of the solution that keep full points"
    )
    shared.add_jobs(parser)


def run(options: argparse.Namespace) -> int:
    from grader.assignment.catalogue import BUNDLED, bundled_names
    from grader.assignment.loading import find_assignment
    from grader.authoring.matrix import show_mutation, show_verification
    from grader.authoring.mutation import mutate
    from grader.authoring.verification import verify
    from grader.reports import terminal

    sound = True
    references = options.assignments or [str(BUNDLED / name) for name in bundled_names()]
    for assignment in list(map(find_assignment, references)):
        verification = verify(assignment, options.seeds, options.jobs)
        show_verification(verification, terminal.console())
        sound &= not verification.problems
        if options.mutate and any(report.status != "passed" for report in verification.solution_reports):
            print("No mutants were tried, since they would fail just as the solution does.")
        elif options.mutate:
            mutation = mutate(assignment, options.jobs)
            show_mutation(mutation, terminal.console())
            sound &= not mutation.broke_the_grader
    return 0 if sound else 1

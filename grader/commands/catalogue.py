"""Show the bundled assignments."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(options: argparse.Namespace) -> int:
    import tomllib

    from grader.assignment.catalogue import BUNDLED, SPEC_FILE, bundled_names
    from grader.formats import terminal

    table = terminal.new_table("Assignment", "Title", "Points", "Editions (points)")
    for name in bundled_names():
        # Loading the assignment would run its checks.py, and import all that the checks need.
        spec = tomllib.loads((BUNDLED / name / SPEC_FILE).read_text(encoding="utf-8"))
        editions = [f"@{year} ({(spec | changes)['points']})" for year, changes in spec.get("editions", {}).items()]
        table.add_row(name, spec["title"], str(spec["points"]), ", ".join(editions))
    terminal.console().print(table)
    return 0

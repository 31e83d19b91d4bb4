"""Show the bundled assignments."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(options: argparse.Namespace) -> int:
    from grader.assignment.catalogue import BUNDLED, bundled_names
    from grader.assignment.layers import read_layers
    from grader.reports import terminal

    table = terminal.new_table("Assignment", "Title", "Points", "Editions (points)")
    for name in bundled_names():
        # Loading the assignment would run its checks.py, and import all that the checks need.
        layers = read_layers(BUNDLED / name, None)
        spec = layers.spec()
        editions = [f"@{year} ({changes.get('points', spec.points)})" for year, changes in layers.editions.items()]
        table.add_row(name, spec.title, str(spec.points), ", ".join(editions))
    terminal.console().print(table)
    return 0

"""Grades a bandit notebook, and executes it with nbclient as other notebook graders do. Takes about a minute.

python benchmarks/notebooks.py [ASSIGNMENT]

The notebook holds the 2,000-run experiments of the book's figures 2.2 and 2.3. The goal is a hundredth of the CPU time.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from speed import PEERS, grade, ratio_row, table
from timing import cost, medians

from grader.assignment.loading import find_assignment
from grader.authoring.packing.filling import write_files

NAME = "bandit_agents.ipynb"


def measure(work, assignment):
    cells = (PEERS / "bandit_notebook.py").read_text().split("# %%\n")[1:]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell.strip()) for cell in cells])
    write_files(work, {NAME: nbformat.writes(notebook).encode(), **find_assignment(assignment).offered.helpers})
    executing = cost(sys.executable, "-c", "from nbclient.cli import main; main()", "--inplace", NAME, cwd=work)

    # From here on the notebook has its saved plots, as a student's would. Every copy differs in a comment.
    for number in range(32):
        copy = nbformat.read(work / NAME, as_version=4)
        copy.cells[0].source += f"\n# {number}"
        write_files(work / "more", {f"made_up_{number}/{NAME}": nbformat.writes(copy).encode()})
    for number in range(2):
        shutil.copytree(work / f"more/made_up_{number}", work / f"few/made_up_{number}")
    check, few, more = medians(
        lambda: cost("rlgrade", "check", work / NAME, "-a", assignment),
        lambda: grade(work / "few", "-a", assignment, "-j1"),
        lambda: grade(work / "more", "-a", assignment, "-j1"),
        rounds=3,
    )
    table("CPU for a bandit notebook", "rlgrade", "nbclient", "Ratio")
    ratio_row("One more submission in a class, hidden tests too", (more.cpu - few.cpu) / 30, executing.cpu)
    ratio_row("A cold `rlgrade check`", check.cpu, executing.cpu)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), sys.argv[1] if len(sys.argv) > 1 else "bandit_agents")

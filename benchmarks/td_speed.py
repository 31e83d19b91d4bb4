"""Grades td_algorithms' solution, and runs the same file on the course's six n=4 settings. It takes a minute or two.

python benchmarks/td_speed.py
"""

import compileall
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from timing import cost

from grader.assignment.catalogue import BUNDLED

SOLUTION = BUNDLED / "td_algorithms/solution.py"
SETTINGS = [
    [f"--mode={mode}", "--n=4", "--episodes=1000", *off_policy]
    for mode in ("sarsa", "expected_sarsa", "tree_backup")
    for off_policy in ([], ["--off_policy"])
]


def grading(folder, students):
    """CPU seconds for each student, with all tests and from cold. Every file differs, so no result serves twice."""
    for number in range(students):
        path = folder / f"class/made_up_{number}/td_algorithms.py"
        path.parent.mkdir(parents=True)
        path.write_bytes(SOLUTION.read_bytes() + b"# %d\n" % number)
    return cost("rlgrade", "grade", folder / "class", "-a", "td_algorithms", "--out", folder / "grades").cpu / students


def main(folder):
    handout = folder / "handout"
    cost("rlgrade", "handout", "td_algorithms", "--out", handout)  # for its `wrappers`
    shutil.copy(SOLUTION, handout / "td_algorithms.py")
    running = sum(cost(sys.executable, "td_algorithms.py", *flags, cwd=handout).cpu for flags in SETTINGS)
    alone = statistics.median(grading(folder / f"alone_{number}", 1) for number in range(3))
    print(f"| | CPU seconds | Ratio |\n| --- | --- | --- |\n| The six settings | {running:.1f} | 1 |")
    for name, seconds in [("one file", alone), ("each file of eight", grading(folder / "eight", 8))]:
        print(f"| `rlgrade grade`, {name} | {seconds:.2f} | 1/{running / seconds:.1f} |")


if __name__ == "__main__":
    for package in ("grader", "reference", "assignments"):  # as pip does on installing
        compileall.compile_dir(BUNDLED.parent / package, quiet=2)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

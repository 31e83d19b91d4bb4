"""Grades td_algorithms' solution, and runs the same file on the course's six n=4 settings. It takes a minute or two.

python benchmarks/td_speed.py
"""

import compileall
import shutil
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


def main(folder):
    handout, student = folder / "handout", folder / "class/made_up"
    cost("rlgrade", "handout", "td_algorithms", "--out", handout)  # for its `wrappers`
    student.mkdir(parents=True)
    for place in (handout, student):
        shutil.copy(SOLUTION, place / "td_algorithms.py")

    grading = cost("rlgrade", "grade", student.parent, "-a", "td_algorithms", "--out", folder / "grades").cpu
    running = sum(cost(sys.executable, "td_algorithms.py", *flags, cwd=handout).cpu for flags in SETTINGS)
    print("| `rlgrade grade`, all tests, from cold | The six settings | Ratio |\n| --- | --- | --- |")
    print(f"| {grading:.2f} s of CPU | {running:.1f} s of CPU | 1/{running / grading:.0f} |")


if __name__ == "__main__":
    for package in ("grader", "reference", "assignments"):  # as pip does on installing
        compileall.compile_dir(BUNDLED.parent / package, quiet=2)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

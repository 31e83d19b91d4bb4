"""Measures what the pages cost in a large course: writing them, an unchanged regrade, and opening the course page.

python benchmarks/pages.py [STUDENTS [ASSIGNMENTS]]

Every file differs, but only the bandit examples are really graded. Each other file is given the results of the example
that it was made from. So the first run's cost is estimated: all that this run takes, plus the examples' mean time in
the sandbox and the judge for each file. The regrade is the real command.
"""

import contextlib
import io
import os
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from playwright.sync_api import sync_playwright
from speed import row, table
from timing import cost

from grader.assignment.catalogue import BUNDLED
from grader.authoring.packing.filling import write_files
from grader.classroom import publishing
from grader.classroom.running import Machines
from grader.cli.main import run

MARK = b"\n# Made up: "


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def write_course(students, assignments):
    """Half of the class is right, and the others make known mistakes in turn."""
    right, wrong = (sorted(BUNDLED.glob(f"bandits/{kind}/*.py")) for kind in ("accepted", "wrong"))
    wrong = wrong[::3]
    settings = 'time_zone = "UTC"\n[sheets]\nroster = "roster.csv"\n'
    files = {"roster.csv": ("id,name\n" + "".join(f"s{n},Made Up {n}\n" for n in range(students))).encode()}
    for name in (f"task{number}" for number in range(assignments)):
        settings += f"[assignments.{name}]\ndeadline = 2026-10-20\n"
        files[f"{name}/assignment.toml"] = f'extends = "bandits"\ntitle = "Bandits, {name}"'.encode()
        for n in range(students):
            examples = wrong if n % 2 else right
            code = examples[n // 2 % len(examples)].read_bytes()
            files[f"download/{name}/s{n}/bandits.py"] = code + MARK + f"{name} {n}\n".encode()
    write_files(Path(), files | {"course.toml": settings.encode()})


def first_run():
    """CPU seconds: all but running the code, the pages' part of that, and running one submission."""
    really_run, write_pages, spent = Machines.run, publishing.write_pages, {}

    def run_examples(machines, orders):
        examples = [order.read().files["bandits.py"].partition(MARK)[0] for order in orders]
        distinct = dict(zip(examples, orders, strict=True))
        times = [cpu_seconds()]
        for rounds in (1, 2):  # the difference leaves out what a process does only once
            outcomes = dict(really_run(machines, list(distinct.values()) * rounds))
            times.append(cpu_seconds())
        spent["running"] = times[2] - times[0]
        spent["one"] = (times[2] - 2 * times[1] + times[0]) / len(distinct)
        positions = {example: position for position, example in enumerate(distinct)}
        return ((position, outcomes[positions[example]]) for position, example in enumerate(examples))

    def timed_pages(*arguments):
        before = cpu_seconds()
        write_pages(*arguments)
        spent["pages"] = cpu_seconds() - before

    started = cpu_seconds()
    with (
        patch.object(Machines, "run", run_examples),
        patch.object(publishing, "write_pages", timed_pages),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        assert run(["grade", "download", "--jobs=2"]) == 0
    return cpu_seconds() - started - spent["running"], spent["pages"], spent["one"]


def browse():
    """Wall seconds until the table has rows, and then for a search and a sort."""
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        times = [time.perf_counter()]
        page.goto(Path("grades/index.html").resolve().as_uri())
        page.evaluate("document.querySelector('[data-view=submissions]').click()")
        page.wait_for_function("document.querySelector('#table td')?.offsetHeight")
        times.append(time.perf_counter())
        page.fill("#search", "made up 1")
        page.click("#sort-student")
        times.append(time.perf_counter())
    return times[1] - times[0], times[2] - times[1]


def main(students=3000, assignments=5):
    count = students * assignments
    write_course(students, assignments)
    rest, pages, one = first_run()
    first, again = rest + one * count, cost("rlgrade", "grade", "download")
    assert "Ran 0 of" in again.printed
    opening, searching = browse()
    size = sum(path.stat().st_size for path in Path("grades").rglob("*.html"))
    table(f"{students:,} students, {assignments} assignments", "Measured")
    row("CPU to run one submission", f"{one * 1000:.1f} ms")
    row("CPU for its two pages", f"{pages / count * 1000:.1f} ms")
    row("Their size", f"{size / count / 1000:.0f} kB")
    row("CPU of the first run, estimated", f"{first:.0f} s")
    row("CPU of an unchanged regrade", f"{again.cpu:.1f} s ({again.cpu / first:.1%})")
    row("The course page is usable after", f"{opening:.2f} s")
    row("A search and a sort", f"{searching:.2f} s")


if __name__ == "__main__":
    os.environ["RLGRADE_SECRET"] = "benchmark"
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        main(*map(int, sys.argv[1:]))

"""Measures rlgrade's speed through its commands, with confinement on, as ratios within one run. Use an idle machine.

python benchmarks/speed.py [PART...]

Without a part it runs all but `quick`, which gives the two headline ratios from a small sample in about a minute.
"""

import compileall
import itertools
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import nbformat
from timing import Cost, cost, medians

from grader.assignment.catalogue import BUNDLED, bundled_names
from grader.authoring.packing.filling import write_files

PEERS = Path(__file__).resolve().parent / "peers"
SOLUTION = BUNDLED / "bandits/solution.py"
CHECK, PYTEST = ["rlgrade", "check"], ["pytest", "-q"]
PUBLISHED_SETTINGS = (0, 0.1, 0), (0, 0, 1), (0.15, 0.1, 0), (0.15, 0, 1)  # alpha, epsilon and initial


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


def make_class(folder, sources, size, name="bandits"):
    """Every file differs, so that no result serves twice."""
    cycle = zip(range(size), itertools.cycle(sources), strict=False)
    write_files(folder, {f"made_up_{n}/{name}.py": path.read_bytes() + b"\n# %d\n" % n for n, path in cycle})
    return folder


def grade(folder, *options, fresh=True, **keywords):
    if fresh:
        shutil.rmtree(f"{folder}-grades", ignore_errors=True)
    return cost("rlgrade", "grade", folder, "--out", f"{folder}-grades", *options, **keywords)


def pytest_peer():
    arguments = "-q", "-p", "no:cacheprovider", "-c", "/dev/null", PEERS / "test_published.py"
    return cost("pytest", *arguments, SUBMISSION=str(SOLUTION), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")


def bare_file():
    """`python bandits.py`, once for each of the course's published settings."""
    runs = [
        cost(sys.executable, SOLUTION, f"--alpha={alpha}", f"--epsilon={epsilon}", f"--initial={initial}")
        for alpha, epsilon, initial in PUBLISHED_SETTINGS
    ]
    return Cost(sum(run.cpu for run in runs), sum(run.wall for run in runs), 0, "")


def cold_check():
    return cost("rlgrade", "check", SOLUTION, "-a", "bandits", RLGRADE_SECRET="")  # as a student runs it


def ratio_row(title, ours, theirs):
    row(title, f"{ours:.3f} s", f"{theirs:.3f} s", f"{theirs / ours:.1f}")


def class_cpu(folder, size, secrets):
    """The bare file's CPU and that for one submission. A secret decides whether a test plays a longer run."""
    costs = [
        (bare_file().cpu, grade(folder, RLGRADE_SECRET=f"benchmark {number}").cpu / size) for number in range(secrets)
    ]
    return [statistics.mean(column) for column in zip(*costs, strict=True)]


def quick(work):
    bare_cpu, ours = class_cpu(make_class(work / "same", [SOLUTION], 300), 300, secrets=2)
    bare, check = medians(bare_file, cold_check)
    table("bandits", "rlgrade", "The bare file", "Ratio")
    ratio_row("CPU for a submission in a class of 300", ours, bare_cpu)
    ratio_row("Wall time of a cold `rlgrade check`", check.wall, bare.wall)


def bandits(work):
    table("bandits", "rlgrade", "Against", "Ratio")
    for title, pattern, secrets in [
        ("the solution", "solution.py", 10),
        ("the accepted examples", "accepted/*.py", 3),
        ("the wrong examples", "wrong/*.py", 1),
    ]:
        folder = make_class(work / title, sorted(SOLUTION.parent.glob(pattern)), 300)
        bare_cpu, ours = class_cpu(folder, 300, secrets)
        ratio_row(f"CPU for each of 300 variants of {title}; the bare file", ours, bare_cpu)
    bare, peer, check = medians(bare_file, pytest_peer, cold_check, rounds=15)
    ratio_row("Wall time of a cold `rlgrade check`; the bare file", check.wall, bare.wall)
    ratio_row("The same; pytest on the solution", check.wall, peer.wall)
    one, two = (grade(work / "the solution", jobs) for jobs in ("-j1", "-j2"))
    ratio_row("Wall time of the class with two jobs; with one", two.wall, one.wall)


def control(work):
    """Training runs differ in length, so each side's whole CPU time is divided by the steps that it trained."""
    table("Three seeds, CPU for a training step", "rlgrade", "Gymnasium and np.digitize", "Ratio")
    for name in ("monte_carlo", "q_learning"):
        for title, file in [("solution", BUNDLED / name / "solution.py"), ("numpy", PEERS / f"numpy_{name}.py")]:
            ours = [cost("rlgrade", "check", file, "-a", name, "--format=json", codes=(0, 1))]
            theirs = [cost(sys.executable, PEERS / "gymnasium_stack.py", name, file, seed) for seed in range(3)]
            fast, slow = (1e6 * sum(run.cpu for run in runs) / sum(map(_steps, runs)) for runs in (ours, theirs))
            row(f"{name}, {title}", f"{fast:.1f} µs", f"{slow:.1f} µs", f"{slow / fast:.2f}")


def _steps(run):
    return sum(int(text.replace(",", "")) for text in re.findall(r"Trained for ([\d,]+) steps", run.printed))


def confinement(work):
    checks = b"from grader.api import check\n@check\ndef nothing(test): test.student.call('main')\n"
    settings = b'title = "Nothing"\npoints = 1\ntests.nothing.repeat = 100\n'
    write_files(work, {"empty/checks.py": checks, "empty/assignment.toml": settings, "empty.py": b"def main(): pass"})
    folder = make_class(work / "idle", [work / "empty.py"], 5)
    on, off = medians(
        *(lambda extra=extra: grade(folder, "-a", work / "empty", *extra) for extra in ([], ["--unconfined"]))
    )
    table("CPU for an empty test", "Confined", "Unconfined", "Added")
    row("500 tests", *(f"{seconds * 2:.1f} ms" for seconds in (on.cpu, off.cpu, on.cpu - off.cpu)))


def scale(work):
    table("Class, as a zip", "First run", "Peak memory, all processes", "Unchanged regrade", "Gradebook", "Similarity")
    (work / "course.toml").write_text('time_zone = "UTC"\n[assignments.bandits]')
    first_walls = []
    for size in (300, 3000):
        folder = make_class(work / str(size), sorted(BUNDLED.glob("bandits/[aw]*/*.py")), size)
        archive = shutil.make_archive(str(folder), "zip", folder)
        first = grade(archive, "-a", "bandits", watch_memory=True)
        [again] = medians(lambda archive=archive: grade(archive, "-a", "bandits", fresh=False), rounds=3)
        book = cost("rlgrade", "gradebook", "--out", f"{archive}-grades", cwd=work)
        alike = grade(archive, "-a", "bandits", "--similarity", fresh=False)
        regrade = f"{again.wall:.2f} s ({again.wall / first.wall:.1%})"
        row(
            size,
            f"{first.wall:.1f} s",
            f"{first.megabytes:.0f} MB",
            regrade,
            f"{book.wall:.2f} s",
            f"{alike.wall:.1f} s",
        )
        first_walls.append(first.wall)
    row("Ratio", f"{first_walls[1] / first_walls[0]:.1f}", *[""] * 4)


def as_notebook(source, experiments):
    """The file in one cell, followed by cells that grading has to read and leave out."""
    cells = [source.read_text("utf-8"), *(f"plt.plot(experiment({number}))" for number in range(experiments))]
    return nbformat.writes(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))).encode()


def assignments(work):
    """`check` and `pytest` run in a handout, as a student's would. The wrong work is the first example in wrong/."""
    students = "`check`", "`pytest`", "`check`, wrong", "`pytest`, wrong", "Notebook, 30 cells", "300 cells"
    table("Wall time in seconds", "`handout`", *students, "`grade`, 1", "10", "10 wrong")
    for name in bundled_names():
        folder, solution = work / name, BUNDLED / name / "solution.py"
        wrong = min((BUNDLED / name).glob("wrong/*.py"))
        times = [cost("rlgrade", "handout", name, "--out", folder)]
        for suffix, content, commands, codes in [
            (".py", solution.read_bytes(), [CHECK, PYTEST], [0]),
            (".py", wrong.read_bytes(), [CHECK, PYTEST], [0, 1]),
            (".ipynb", as_notebook(solution, 30), [CHECK], [0]),
            (".ipynb", as_notebook(solution, 300), [CHECK], [0]),
        ]:
            for earlier in folder.glob(f"{name}.*"):
                earlier.unlink()
            (folder / name).with_suffix(suffix).write_bytes(content)
            times += [cost(*command, cwd=folder, codes=codes) for command in commands]
        for number, (source, size) in enumerate([(solution, 1), (solution, 10), (wrong, 10)]):
            times.append(grade(make_class(work / f"{name}-{number}", [source], size, name), "-a", name))
        row(name, *(f"{each.wall:.1f}" for each in times))


def commands(work):
    table("Command", "Wall time")
    for command in [
        "--help",
        "list",
        "doctor",
        "new mine",
        "verify mine",
        "export recodex bandits",
        "export gradescope bandits",
        "verify bandits",
        "figures",
    ]:
        row(f"`{command}`", f"{cost('rlgrade', *command.split(), cwd=work).wall:.2f} s")


FULL_RUN = bandits, control, confinement, scale, assignments, commands
PARTS = {part.__name__: part for part in (quick, *FULL_RUN)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()}. Choose from: {', '.join(PARTS)}.")
    for package in ("grader", "reference", "assignments"):  # as pip does on installing
        compileall.compile_dir(PEERS.parents[1] / package, quiet=2)
    for part in [PARTS[name] for name in sys.argv[1:]] or FULL_RUN:
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))

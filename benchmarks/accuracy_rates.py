"""False fails, power and diagnosis, counted over many secrets."""

import functools
import itertools
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from accuracy_study import Study, Table, examples, keeps_all_points, loses_points

from grader.grading.rates import PassRate

LOOSE_BUDGET = 0.05
SECRETS = 100
ERRORS = (2, 5, 10)  # of ε, in percent


def _grade_correct(study: Study, assignment: str, times: int):
    """The number of styles graded, and the gradings that did not end in full points."""
    styles = examples(assignment, "right")
    turns = list(itertools.islice(itertools.cycle(styles), times))
    failures = [pair for pair in zip(turns, study.grade(turns), strict=True) if not keeps_all_points(pair[1])]
    return min(len(styles), times), failures


def false_fails(study: Study) -> Table:
    table = Table(
        "False fails",
        "The correct solutions take turns, and each grading has a fresh secret.",
        ["Assignment", "Styles", "Gradings", "Lost a point"],
        "no point lost",
    )
    for name in study.assignments:
        times = study.size(10_000 if name == "bandits" else 300)
        styles, failures = _grade_correct(study, name, times)
        table.rows.append([name, styles, times, len(failures)])
        table.notes += [f"{name}/{each.name} {each.complaint(report).splitlines()[0]}" for each, report in failures[:5]]
        table.met &= not failures
    return table


def loose_budget(study: Study) -> Table:
    table = Table(
        "The bound on false fails",
        f"The same, with `false_fail_rate = {LOOSE_BUDGET}`, which is large enough to check by counting.",
        ["Assignment", "Gradings", "Lost a point", "Rate", "95% interval"],
        f"a rate of at most {LOOSE_BUDGET:.0%}",
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name in study.assignments:
            folder = Path(scratch, f"loose_{name}")
            folder.mkdir()
            (folder / "assignment.toml").write_text(f'extends = "{name}"\nfalse_fail_rate = {LOOSE_BUDGET}\n')
            times = study.size(2000 if name == "bandits" else 100)
            lost = len(_grade_correct(study, str(folder), times)[1])
            low, high = PassRate(lost, times).interval()
            table.rows.append([name, times, lost, f"{lost / times:.2%}", f"{low:.2%} to {high:.2%}"])
            table.met &= lost <= LOOSE_BUDGET * times
    return table


@functools.cache
def _grade_faulty(study: Study, assignment: str):
    return study.grade_each(examples(assignment, "wrong"), study.size(SECRETS))


def power(study: Study) -> Table:
    secrets = study.size(SECRETS)
    table = Table(
        "Power",
        f"Each wrong example is graded under {secrets} secrets. It is caught if it loses a point, and fails the tests "
        "that its label names.",
        ["Assignment", "Wrong examples", "Gradings", "Caught", "Fewest for one example"],
        "each example caught under at least 99% of secrets",
    )
    for name in study.assignments:
        caught = {
            each.name: sum(loses_points(report) and not each.not_failed(report) for report in reports)
            for each, reports in _grade_faulty(study, name)
        }
        fewest = min(caught.values())
        table.rows.append([name, len(caught), len(caught) * secrets, sum(caught.values()), f"{fewest} of {secrets}"])
        table.notes += [f"{name}/{each}: {count} of {secrets}" for each, count in caught.items() if count < secrets]
        table.met &= 100 * fewest >= 99 * secrets
    return table


def _naming(example, report) -> tuple[str, set[str]]:
    """Whether the mistake was named "rightly", "wrongly" or "not at all", and the names that do not apply."""
    named = {result.diagnosis_name for result in report.test_results if result.diagnosis_name}
    # An example without a label is still named for its mistake.
    applies = example.diagnosis.__eq__ if example.diagnosis else example.path.stem.startswith
    false = {name for name in named if not applies(name)}
    return "wrongly" if false else "rightly" if named else "not at all", false


def diagnosis(study: Study) -> Table:
    table = Table(
        "Diagnosis",
        "The gradings under Power. A mistake is modelled if its example has a `# diagnosis:` label. It is named "
        "rightly if some test gives that name and none gives another. Wrong names are counted for all examples.",
        ["Assignment", "Gradings with a modelled mistake", "Named rightly", "Not named", "Named wrongly"],
        "at least 90% named rightly in each assignment, and none wrongly",
    )
    for name in study.assignments:
        modelled, wrongly = Counter(), 0
        for example, reports in _grade_faulty(study, name):
            namings = [_naming(example, report) for report in reports]
            counts = Counter(outcome for outcome, _ in namings)
            wrongly += counts["wrongly"]
            if false := sorted(set().union(*(names for _, names in namings))):
                table.notes.append(f"{name}/{example.name}: named {', '.join(false)} {counts['wrongly']} times")
            if example.diagnosis:
                modelled += counts
                if 10 * counts["not at all"] > len(reports):
                    table.notes.append(f"{name}/{example.name}: not named {counts['not at all']} times")
        total, rightly = modelled.total(), modelled["rightly"]
        table.rows.append([name, total, f"{rightly:,} ({rightly / total:.1%})", modelled["not at all"], wrongly])
        table.met &= 10 * rightly >= 9 * total and not wrongly
    return table


def epsilon_curve(study: Study) -> Table:
    secrets = study.size(SECRETS)
    table = Table(
        "Power against small faults in exploring",
        f"The solution of bandits, with its own coin and one change. How many of {secrets} secrets catch it:",
        ["Fault", "Caught"],
        "all but ε off by 2% caught under at least 99% of secrets",
    )
    solution = examples("bandits", "right")[0]
    source, coin = solution.path.read_text("utf-8"), "env.greedy(args.epsilon)"
    faults = {
        f"ε {error}% too {word}": (coin, f"np.random.random() >= {1 + sign * error / 100} * args.epsilon")
        for error in ERRORS
        for sign, word in ((-1, "low"), (1, "high"))
    }
    faults["`round(uniform(0, k - 1))`"] = (
        "np.random.randint(args.bandits)",
        "round(np.random.uniform(0, args.bandits - 1))",
    )

    with tempfile.TemporaryDirectory() as scratch:
        faulty = []
        for number, (old, new) in enumerate(faults.values()):
            assert source.count(old) == 1
            path = Path(scratch, f"fault_{number}", "bandits.py")
            path.parent.mkdir()
            path.write_text(source.replace(old, new), "utf-8")
            faulty.append(replace(solution, name=path.parent.name, path=path, kind="wrong"))
        graded = study.grade_each(faulty, secrets)
    for fault, (_, reports) in zip(faults, graded, strict=True):
        caught = sum(map(loses_points, reports))
        table.rows.append([fault, caught])
        table.met &= fault.startswith("ε 2%") or 100 * caught >= 99 * secrets
    return table

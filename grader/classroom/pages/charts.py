"""The figures that the course page gives of one assignment."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.assignment.points import Points
from grader.classroom.pages.words import mistakes_of
from grader.classroom.rules.standings import STATUSES, Standing

_MAX_BARS = 11


class Bar(NamedTuple):
    label: str
    students: int
    share: float  # of the bar's full length
    filters: Mapping[str, object] = {}  # those that find its students
    hint: str = ""


class Charts(NamedTuple):
    mean: float | None
    statuses: dict[str, int]
    points: list[Bar]
    mistakes: list[Bar]
    pass_rates: list[Bar]


def charts_of(standings: Sequence[Standing]) -> Charts:
    points = [each.points for each in standings if each.points is not None]
    counts = Counter(each.status for each in standings)
    return Charts(
        mean=float(sum(points)) / len(points) if points else None,
        statuses={status: counts[status] for status in STATUSES if counts[status]},
        points=_distribution(points, standings[0].max_points),
        mistakes=_mistakes(standings),
        pass_rates=_pass_rates(standings),
    )


def _distribution(points: Sequence[Points], maximum: int) -> list[Bar]:
    top = int(max([maximum, *points]))
    width = top // _MAX_BARS + 1
    bins: dict[int, list[Points]] = {low: [] for low in reversed(range(0, top + 1, width))}
    for each in points:
        bins[max(int(each), 0) // width * width].append(each)
    tallest = max(1, *map(len, bins.values()))
    bars = []
    for low, held in bins.items():
        high = min(low + width - 1, top)
        filters = {"least": min(held), "most": max(held)} if held else {}
        bars.append(Bar(f"{low}–{high}" if high > low else str(low), len(held), len(held) / tallest, filters))
    return bars


def _mistakes(standings: Sequence[Standing]) -> list[Bar]:
    counts: Counter[str] = Counter()
    diagnoses: dict[str, str] = {}
    for mistakes in (mistakes_of(each.report) for each in standings):
        counts.update(mistakes.keys())
        diagnoses |= mistakes
    tallest = max(counts.values(), default=1)
    return [
        Bar(name, count, count / tallest, {"mistake": name}, diagnoses[name].replace("`", ""))
        for name, count in counts.most_common()
    ]


def _pass_rates(standings: Sequence[Standing]) -> list[Bar]:
    passed: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for report in filter(None, (each.report for each in standings)):
        for result in report.test_results:
            if result.score is not None:
                passed[result.test_name, result.title].append(result.verdict == "passed")
    uses = Counter(title for _, title in passed)
    bars = []
    for (name, title), outcomes in passed.items():
        label = title if title and uses[title] == 1 else f"{title} ({name})"
        bars.append(Bar(label, sum(outcomes), sum(outcomes) / len(outcomes), hint=name))
    return bars

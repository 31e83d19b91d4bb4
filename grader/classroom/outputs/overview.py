"""A class at a glance: what the class page and the terminal show after a run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.classroom.attention import Notice
from grader.classroom.moves import Move
from grader.classroom.outputs.sheets import cause_of
from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.standings import Standing

_MAX_BARS = 11


class Bar(NamedTuple):
    label: str
    students: int
    share: float  # of the bar's full length


class SharedMistake(NamedTuple):
    name: str
    text: str
    standings: list[Standing]


@dataclass(frozen=True)
class Part:
    """One assignment's share of the overview."""

    name: str
    standings: list[Standing]

    @property
    def headline(self) -> str:
        counts = Counter(each.status for each in self.standings)
        points = [each.points for each in self.standings if each.points is not None]
        mean = f" Mean {sum(points) / len(points):.2f} of {self.standings[0].max_points} points." if points else ""
        return ", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts.most_common()) + f".{mean}"

    def distribution(self) -> list[Bar]:
        points = [max(int(each.points), 0) for each in self.standings if each.points is not None]
        top = max([self.standings[0].max_points, *points])
        width = top // _MAX_BARS + 1
        counts = Counter(each // width * width for each in points)
        tallest = max(counts.values(), default=1)
        return [
            Bar("–".join(map(str, sorted({low, min(low + width - 1, top)}))), counts[low], counts[low] / tallest)
            for low in reversed(range(0, top + 1, width))
        ]

    def pass_rates(self) -> list[Bar]:
        passed: dict[str, list[bool]] = defaultdict(list)
        for result in (result for each in self.standings if each.report for result in each.report.test_results):
            if result.score is not None:
                passed[result.test_name].append(result.verdict == "passed")
        return [Bar(name, sum(each), sum(each) / len(each)) for name, each in passed.items()]

    def mistakes(self) -> list[SharedMistake]:
        found: dict[str, SharedMistake] = {}
        for each in self.standings:
            results = each.report.test_results if each.report else []
            for name, text in {one.diagnosis_name: one.diagnosis or "" for one in results}.items():
                if name:
                    found.setdefault(name, SharedMistake(name.replace("_", " "), text, [])).standings.append(each)
        return sorted(found.values(), key=lambda mistake: -len(mistake.standings))


@dataclass(frozen=True)
class Overview:
    book: Gradebook
    notices: Sequence[Notice]  # the gradebook's, the uploads' and the run's
    moves: Sequence[Move]
    files: Sequence[str]  # the sheets and uploads that go out with it

    def parts(self) -> list[Part]:
        return [Part(name, standings) for name, standings in self.book.by_assignment.items()]


def details(standing: Standing) -> str:
    return "; ".join(filter(None, [cause_of(standing), *standing.remarks, standing.reason]))

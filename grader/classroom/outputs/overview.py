"""A class at a glance: what the class page and the terminal show after a run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.classroom.rules.attention import Attention
from grader.classroom.rules.standings import Standing
from grader.classroom.store.regrading import Move
from grader.reports import wording

_MAX_BARS = 11


class Bar(NamedTuple):
    label: str
    students: int
    share: float  # of the bar's full length


class Mistake(NamedTuple):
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

    def mistakes(self) -> list[Mistake]:
        found: dict[str, Mistake] = {}
        for each in self.standings:
            results = each.report.test_results if each.report else []
            for name, text in {one.diagnosis_name: one.diagnosis or "" for one in results}.items():
                if name:
                    found.setdefault(name, Mistake(name.replace("_", " "), text, [])).standings.append(each)
        return sorted(found.values(), key=lambda mistake: -len(mistake.standings))


@dataclass(frozen=True)
class Overview:
    title: str
    standings: Sequence[Standing]
    attention: Attention
    moves: Sequence[Move]

    def parts(self) -> list[Part]:
        parts: dict[str, Part] = {}
        for each in self.standings:
            parts.setdefault(each.assignment, Part(each.assignment, [])).standings.append(each)
        return list(parts.values())

    def move_lines(self) -> list[str]:
        lines = []
        for move in self.moves:
            attempt = move.attempt
            which = f"{attempt.sender.label}, {attempt.assignment}{'' if attempt.latest else ' (an earlier attempt)'}"
            change = f"{wording.points(move.before)} → {wording.points(attempt.report)}"
            lines.append(f"{which}: {change}: {'; '.join(move.reasons)}")
        return lines


def counted(standing: Standing) -> str:
    if standing.points is None:
        return "withheld" if standing.attempt else ""
    return f"{standing.points}{f' {standing.bonus:+}' if standing.bonus else ''} / {standing.max_points}"


def details(standing: Standing) -> str:
    cause = wording.main_cause(standing.report) if standing.report else ""
    return "; ".join(filter(None, [cause, *standing.all_remarks]))

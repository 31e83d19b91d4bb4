"""A class at a glance: what the course page and the terminal show after a run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from grader.classroom.attention import Notice
from grader.classroom.moves import Move
from grader.classroom.outputs.sheets import cause_of
from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.standings import STATUSES, Standing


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
        return ", ".join(f"{count} {STATUSES[status].lower()}" for status, count in counts.most_common()) + f".{mean}"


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

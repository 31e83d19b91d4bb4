"""What the files for the platforms have in common."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from grader.assignment.points import Points
from grader.classroom.attention import Kind, Notice
from grader.classroom.rules.standings import Standing
from grader.classroom.sheets.values import number


@dataclass
class Uploads:
    files: dict[str, str] = field(default_factory=dict)  # their text, by name
    notices: list[Notice] = field(default_factory=list)

    def note(self, kind: Kind, cause: str, standing: Standing) -> None:
        self.notices.append(Notice(kind, cause, standing.person, standing.assignment))


def as_number(text: str) -> Points | None:
    with suppress(ValueError):
        return number(text)
    return None


def clash(platform: str, there: str, ours: Points | None, standing: Standing) -> Iterator[Notice]:
    """What to say of a grade that the platform already has, if it is not ours."""
    if not there or (ours is not None and as_number(there) == round(ours, 2)):
        return
    if ours is not None:
        yield Notice(Kind.REPLACES_GRADE, f"{there} in {platform} becomes {ours}", standing.person, standing.assignment)
    elif standing.withheld and not standing.awaits_regrade:
        yield Notice(Kind.STILL_ON_PLATFORM, f"{platform} has {there}", standing.person, standing.assignment)

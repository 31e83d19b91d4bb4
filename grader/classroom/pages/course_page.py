"""index.html: what needs attention, every assignment, every submission and the gradebook."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote, urlencode

import msgspec
from markupsafe import Markup
from msgspec import Struct

from grader.assignment.points import Points
from grader.classroom.attention import Kind, Notice, by_kind
from grader.classroom.outputs.overview import Overview
from grader.classroom.pages import rendering, words
from grader.classroom.pages.charts import charts_of
from grader.classroom.pages.findings import Finding, by_student
from grader.classroom.rules.course import Course
from grader.classroom.rules.gradebook import Gradebook, Line
from grader.classroom.rules.standings import STATUSES, Standing


class Item(NamedTuple):
    """A line in one of the page's lists."""

    who: str
    assignment: str
    text: str
    link: str


class _Student(Struct):
    """For the page's script, like `_Row`. A total that is not known yet is null, or "Open"."""

    name: str
    ids: list[str]  # the first is the one in our files
    totals: dict[str, float | str | None]


class _Row(Struct):
    student: int  # its position among the students
    assignment: str
    grade: str
    points: float | None
    total: float | None
    status: str
    mistakes: list[str]
    rules: list[str]
    link: str


def render(overview: Overview, findings: Sequence[Finding]) -> str:
    book, titles = overview.book, words.titles_of(overview.book)
    links = {(each.assignment, each.person.id): quote(rendering.submission_path(each)) for each in book.standings}
    attention = {
        kind: [_notice_item(notice, titles, links) for notice in notices]
        for kind, notices in by_kind(overview.notices).items()
    }
    if findings:
        attention[Kind.SIMILAR] = [
            Item(each.names, titles[each.assignment], each.degree, quote(each.path)) for each in findings
        ]
    moves = [
        Item(
            move.name or move.person,
            titles.get(move.assignment, move.assignment),
            f"{move.before or 'nothing'} → {move.after or 'nothing'}: {'; '.join(move.reasons).replace('_', ' ')}",
            links.get((move.assignment, move.person), view_link(search=move.person)),
        )
        for move in overview.moves
    ]
    return rendering.render(
        "course",
        root="",
        book=book,
        titles=titles,
        files=overview.files,
        attention=attention,
        withholding={each.withheld.kind for each in book.standings if each.withheld},
        moves=moves,
        charts={name: charts_of(standings) for name, standings in book.by_assignment.items()},
        view_link=view_link,
        data=_data(book, titles, links, findings),
    )


def view_link(**filters: object) -> str:
    """A link to the table of submissions. course.js reads these filters from the address."""
    return "#" + urlencode({"view": "submissions", **filters})


def _notice_item(notice: Notice, titles: Mapping[str, str], links: Mapping[tuple[str, str], str]) -> Item:
    person, assignment = notice.person, notice.assignment
    if person:
        link = links.get((assignment, person.id)) or view_link(search=person.id)
    else:
        link = view_link(assignment=assignment) if assignment in titles else view_link()
    return Item(words.name_of(person) if person else "", titles.get(assignment, assignment), notice.cause, link)


def _data(
    book: Gradebook, titles: Mapping[str, str], links: Mapping[tuple[str, str], str], findings: Sequence[Finding]
) -> Markup:
    positions = {line.person: position for position, line in enumerate(book.lines)}
    similar = by_student(findings)

    def row(standing: Standing) -> _Row:
        key = standing.assignment, standing.person.id
        return _Row(
            student=positions[standing.person],
            assignment=standing.assignment,
            grade=standing.grade,
            points=_number(standing.points),
            total=_number(standing.total),
            status=standing.status,
            mistakes=list(words.mistakes_of(standing.report)),
            rules=words.rules_of(standing) + (["Similar code"] if key in similar else []),
            link=links[key],
        )

    data = {
        "students": [_student(line) for line in book.lines],
        "rows": [row(standing) for standing in book.standings],
        "titles": list(titles.items()),
        "statuses": STATUSES,
        "totals": _totals_in_use(book.course),
    }
    # Without a "<", nothing in a name can end the element that holds the data.
    return Markup(msgspec.json.encode(data).decode().replace("<", "\\u003c"))


def _totals_in_use(course: Course) -> list[str]:
    """The gradebook's last columns. A course without a pass mark or an exam has no need of theirs."""
    rules, has_exam = course.rules, bool(course.sheets.exam)
    in_use = {
        "regular": True,
        "bonus": course.path is not None,
        "passed": rules.points_to_pass > 0,
        "surplus": rules.max_surplus > 0,
        "exam": has_exam,
        "community": has_exam and rules.max_community > 0,
        "final": has_exam,
        "grade": has_exam and bool(rules.grades),
    }
    return [name for name, is_used in in_use.items() if is_used]


def _student(line: Line) -> _Student:
    totals = line.totals
    shown = {
        "regular": _sum(totals.regular),
        "bonus": _sum(totals.bonus),
        "passed": {True: "Yes", False: "No", None: "Open"}[totals.passed],
        "surplus": _sum(totals.surplus),
        "exam": _number(totals.exam.points),
        "community": _number(totals.exam.community),
        "final": _number(totals.final_points),
        "grade": totals.grade,
    }
    return _Student(words.name_of(line.person), line.person.all_ids, shown)


def _sum(points: Points | None) -> float | str | None:
    return "Open" if points is None else _number(points)


def _number(points: Points | None) -> float | None:
    return points if points is None or isinstance(points, int) else float(points)

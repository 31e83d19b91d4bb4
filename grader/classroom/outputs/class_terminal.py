"""A class's results and its gradebook in the terminal. Long lists are left to the files."""

from collections.abc import Collection

from rich.console import Console
from rich.text import Text

from grader.classroom.attention import by_kind
from grader.classroom.outputs import overview
from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.standings import STATUSES
from grader.reports import terminal, text, wording
from grader.text import one_line

MAX_TABLE_ROWS = 60
MAX_LISTED = 30


def show_assignments(shown: overview.Overview, names: Collection[str], console: Console) -> None:
    parts = [part for part in shown.parts() if part.name in names]
    standings = [each for part in parts for each in part.standings]
    if len(standings) <= MAX_TABLE_ROWS:
        table = terminal.new_table("Assignment", "Student", "Points", "Status", "Details")
        for each in standings:
            cells = each.assignment, each.person.label, each.grade
            status = Text(STATUSES[each.status].lower(), text.colour_of(each.status))
            table.add_row(*map(Text, cells), status, Text(overview.details(each)))
        console.print(table)
    for part in parts:
        console.print(f"{part.name}: {part.headline}", soft_wrap=True)


def show_attention(shown: overview.Overview, console: Console) -> None:
    if shown.moves:
        # All of them: they are told only once.
        _show_list("Points that moved", [move.line for move in shown.moves], len(shown.moves), console)
    for kind, notices in by_kind(shown.notices).items():
        # A remark on much of the class is about the download, and a list would bury the rest.
        _show_list(kind.title, [notice.line for notice in notices], MAX_LISTED, console)
        if kind.remedy:
            console.print(Text(kind.remedy, "dim"), soft_wrap=True)


def _show_list(title: str, lines: list[str], limit: int, console: Console) -> None:
    console.print(Text(f"\n{title} ({len(lines)}):", "bold"), soft_wrap=True)
    listed = lines[:limit] + ["... and the others in index.html"] * (len(lines) > limit)
    console.out("\n".join(wording.GUTTER + one_line(line, 600) for line in listed))


def show_gradebook(book: Gradebook, console: Console) -> None:
    has_pass_mark = book.course.rules.points_to_pass > 0
    if len(book.lines) <= MAX_TABLE_ROWS:
        headings = "Student", "Regular", "Bonus", *["Passed"] * has_pass_mark, "Surplus", "Exam", "Final", "Grade"
        table = terminal.new_table(*headings)
        for line in book.lines:
            own = line.totals
            passed = [{True: "yes", False: "no", None: "open"}[own.passed]] * has_pass_mark
            regular, bonus, surplus = (
                "open" if each is None else each for each in (own.regular, own.bonus, own.surplus)
            )
            cells = line.person.label, regular, bonus, *passed, surplus, own.exam.points, own.final_points
            table.add_row(*(Text("" if cell is None else str(cell)) for cell in (*cells, own.grade)))
        console.print(table)
    if has_pass_mark:
        count = sum(bool(line.totals.passed) for line in book.lines)
        console.print(f"{count} of {len(book.lines)} students have passed.")
    else:
        console.print("The course file sets no `points_to_pass`, so nobody can fail the coursework.", soft_wrap=True)

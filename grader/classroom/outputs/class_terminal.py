"""A class's results and its gradebook in the terminal. Long lists are left to the files."""

import sys
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from grader.classroom.outputs import overview
from grader.classroom.rules.attention import Attention
from grader.reports import terminal, wording
from grader.text import one_line

if TYPE_CHECKING:
    from grader.classroom.rules.gradebook import Gradebook

MAX_TABLE_ROWS = 60
MAX_LISTED = 30


def show_overview(shown: overview.Overview, console: Console) -> None:
    if len(shown.standings) <= MAX_TABLE_ROWS:
        table = terminal.new_table("Assignment", "Student", "Points", "Status", "Details")
        for each in shown.standings:
            cells = each.assignment, each.student.label, overview.counted(each)
            table.add_row(*map(Text, cells), terminal.coloured(each.status), Text(overview.details(each)))
        console.print(table)
    for part in shown.parts():
        console.print(f"{part.name}: {part.headline}", soft_wrap=True)
    show_attention({"Points that moved": shown.move_lines()} | shown.attention, console, MAX_LISTED)


def show_attention(attention: Attention, console: Console, limit: int = sys.maxsize) -> None:
    for topic, lines in attention.items():
        if lines:
            console.print(Text(f"\n{topic} ({len(lines)}):", "bold"), soft_wrap=True)
            # A remark on much of the class is about the download, and a list would bury the rest.
            listed = lines[:limit] + ["... and the others in index.html"] * (len(lines) > limit)
            console.out("\n".join(wording.GUTTER + one_line(line, 600) for line in listed))


def show_gradebook(book: "Gradebook", console: Console) -> None:
    if len(book.lines) <= MAX_TABLE_ROWS:
        table = terminal.new_table("Student", "Regular", "Bonus", "Passed", "Surplus", "Exam", "Final", "Grade")
        for line in book.lines:
            own = line.totals
            passed = {True: "yes", False: "no", None: "open"}[own.passed]
            cells = line.student.label, own.regular, own.bonus, passed, own.surplus, own.exam.points, own.final_points
            table.add_row(*(Text("" if cell is None else str(cell)) for cell in (*cells, own.grade)))
        console.print(table)
    console.print(f"{sum(bool(line.totals.passed) for line in book.lines)} of {len(book.lines)} students have passed.")

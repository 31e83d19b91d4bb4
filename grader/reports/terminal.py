"""Output for a terminal. Students' text goes in as `Text`, which is never read as markup."""

from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from grader.report import Report
from grader.reports import text


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not made.is_terminal:
        made.width = text.FILE_WIDTH
    return made


def show(report: Report, target: Console) -> None:
    target.print(Group(*(Text.assemble(*line) for line in text.lines(report, target.width))), soft_wrap=True)


def new_table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    return table

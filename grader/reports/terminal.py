"""Reports for a terminal or a text file. Students' text goes in as `Text`, which is never read as markup."""

import io

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from grader.report import Report
from grader.reports import wording
from grader.text import one_line

_COLOURS = {"passed": "green", "partial": "yellow", "skipped": "dim", "grader_error": "magenta"}
_FILE_WIDTH = 110


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not made.is_terminal:
        made.width = _FILE_WIDTH
    return made


def render(report: Report) -> str:
    buffer = io.StringIO()
    show(report, Console(file=buffer, width=_FILE_WIDTH, force_terminal=False, legacy_windows=False))
    return buffer.getvalue()


def show(report: Report, target: Console) -> None:
    target.print(Text(f"{report.assignment}: {one_line(report.student)}", "bold"))
    if report.course_grade:  # feedback is read from the top, and the tests alone may suggest another grade
        target.print(Text("\n".join(filter(None, [wording.total(report), report.course_note]))), soft_wrap=True)
    target.print(_test_table(report))
    # Left to the terminal to wrap, so that a line can be copied whole.
    target.print(Group(*_details(report)), soft_wrap=True)


def new_table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    return table


def coloured(word: str) -> Text:
    return Text(word, _COLOURS.get(word, "red"))


def _test_table(report: Report) -> Table:
    table = new_table("Test", "Verdict", "Score", "CPU time", "Memory")
    for column in table.columns[2:]:
        column.justify, column.no_wrap = "right", True
    for result in report.test_results:
        name = Text.assemble(result.test_name, (f": {result.title}", "dim"))
        table.add_row(name, coloured(result.verdict), *wording.figures(result))
    return table


def _details(report: Report) -> list[RenderableType]:
    lines: list[RenderableType] = []
    for tests, result in wording.findings(report):
        lines.append(Text.assemble((", ".join(tests), "bold"), ": ", coloured(result.verdict)))
        lines += [Text(wording.GUTTER + line) for line in result.message.splitlines()]
        if result.diagnosis:
            lines.append(Text(wording.GUTTER + result.diagnosis, "bold"))
        if printed := result.output.splitlines()[-5:]:
            lines += [Text(wording.GUTTER + line, "dim") for line in ["The last lines printed:", *printed]]
        lines.append(Text())
    total = Text(wording.total(report), f"bold {_COLOURS.get(report.status, 'red')}")
    remarks = [Text(remark) for remark in wording.remarks(report) if remark != report.course_note]
    return [*lines, *remarks, total] if report.course_grade else [*lines, total, *remarks]

"""The text report, in a file and in a terminal."""

import io

import pytest
from rich.console import Console
from rich.text import Text

from grader.reports import terminal, text

CHECKS = f'''
@check
def first(test):
    """{"A long title. " * 12}"""

@check
def second(test):
    """Short."""
    raise Wrong("[red]{"long " * 40}")
'''


@pytest.mark.parametrize("width", [70, text.FILE_WIDTH])
def test_the_table_fits_and_messages_stay_whole(grade_code, make_assignment, width):
    report = grade_code(make_assignment(CHECKS), "def main(): pass")
    terminal.show(report, Console(file=(screen := io.StringIO()), width=width, force_terminal=True))
    shown = Text.from_ansi(screen.getvalue()).plain.splitlines()
    heading, _, *rows = shown[2 : shown.index("", 2)]
    assert max(map(len, rows)) == len(heading) == width
    assert [row[heading.index("Verdict") :].split()[0] for row in rows if len(row) == width] == ["passed", "wrong"]
    assert any(report.test_results[1].message in line for line in shown)
    assert (shown == text.render(report).splitlines()) == (width == text.FILE_WIDTH)

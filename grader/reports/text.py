"""A report as lines of text. `terminal` prints the same lines in colour.

The table is laid out here because rich's would take a tenth of all the time that grading a small submission takes.
"""

import textwrap

from grader.report import Report, TestResult
from grader.reports import wording
from grader.text import one_line

Line = list[tuple[str, str]]  # its pieces, each with the name of a style

FILE_WIDTH = 110
_COLOURS = {"passed": "green", "partial": "yellow", "skipped": "dim", "grader_error": "magenta"}
_COLOURS |= {"not judged": "yellow", "partly judged": "yellow"}
_HEADINGS = "Verdict", "Score", "CPU time", "Memory"
_GAP, _NARROWEST_NAME = "   ", 16


def render(report: Report) -> str:
    return "".join("".join(text for text, _ in line) + "\n" for line in lines(report, FILE_WIDTH))


def lines(report: Report, width: int) -> list[Line]:
    """Only the table is wrapped to `width`. The rest is left to the terminal, so that a line can be copied whole."""
    head = [[(f"{report.assignment}: {one_line(report.student)}", "bold")]]
    if report.course_grade:  # feedback is read from the top, and the tests alone may suggest another grade
        head += _plain(*filter(None, [wording.total(report), report.course_note]))
    if not report.test_results:  # points that were set by hand
        return head
    return [*head, [], *_table(report.test_results, width), [], *_details(report)]


def colour_of(verdict: str) -> str:
    return _COLOURS.get(verdict, "red")


def _table(results: list[TestResult], width: int) -> list[Line]:
    names = [f"{result.test_name}: {result.title}" for result in results]
    cells = [(wording.verdict(result), *wording.figures(result)) for result in results]
    widths = [max(map(len, column)) for column in zip(_HEADINGS, *cells, strict=True)]
    taken = 1 + sum(len(_GAP) + each for each in widths)
    name_width = min(max(map(len, ["Test", *names])), max(width - taken, _NARROWEST_NAME))

    def columns(verdict: str, *figures: str) -> tuple[str, str]:
        aligned = "".join(_GAP + figure.rjust(size) for figure, size in zip(figures, widths[1:], strict=True))
        return _GAP + verdict.ljust(widths[0]), aligned

    heading = " " + "Test".ljust(name_width) + "".join(columns(*_HEADINGS))
    table = [[(heading, "bold")], *_plain(" " + "─" * (len(heading) - 1))]
    for result, name, row in zip(results, names, cells, strict=True):
        first, *rest = textwrap.wrap(name, name_width)
        first, split = first.ljust(name_width), len(result.test_name)
        verdict, figures = columns(*row)
        table.append([(" " + first[:split], ""), (first[split:], "dim"), (verdict, colour_of(row[0])), (figures, "")])
        table += [[(" " + line, "dim")] for line in rest]
    return table


def _details(report: Report) -> list[Line]:
    details: list[Line] = []
    for tests, result in wording.findings(report):
        verdict = wording.verdict(result)
        details.append([(", ".join(tests), "bold"), (": ", ""), (verdict, colour_of(verdict))])
        stressed = result.diagnosis, f"    {result.source}"
        details += [[(wording.GUTTER + line, "bold" * (line in stressed))] for line in wording.advice(report, result)]
        if printed := result.output.splitlines()[-5:]:
            details += [[(wording.GUTTER + line, "dim")] for line in ["The last lines printed:", *printed]]
        details.append([])
    total = [(wording.total(report), f"bold {colour_of(report.status)}")]
    remarks = _plain(*(remark for remark in wording.remarks(report) if remark != report.course_note))
    return [*details, *remarks, total] if report.course_grade else [*details, total, *remarks]


def _plain(*texts: str) -> list[Line]:
    return [[(text, "")] for text in texts]

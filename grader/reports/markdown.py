"""A report as Markdown. Students' text stands in code blocks, or with every sign escaped."""

import re

from grader.report import Report
from grader.reports import wording
from grader.text import one_line


def render(report: Report) -> str:
    lines = [f"## {_escaped(report.assignment)}", "", f"**{wording.total(report)}**", ""]
    lines += ["| Test | Verdict | Score | CPU time | Memory |", "|---|---|--:|--:|--:|"]
    for result in report.test_results:
        name = _escaped(f"{result.test_name}: {result.title}")
        lines.append(f"| {' | '.join([name, wording.verdict(result), *wording.figures(result)])} |")
    for tests, result in wording.findings(report):
        text = wording.in_gutter(wording.advice(report, result))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        lines += ["", f"### {_escaped(', '.join(tests))}: {wording.verdict(result)}", "", f"{fence}text", text, fence]
    return "\n".join([*lines, "", *wording.remarks(report), ""])


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#!@$]", r"\\\g<0>", one_line(text))

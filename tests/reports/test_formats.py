"""What every format must do, each read back as its own reader would."""

import json
import os
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support import RETURNS_TRUE, write_tree

from grader.cli.main import run
from grader.reports import FORMATS, github, gradescope, render

MARKUP = "<img src=x onerror=alert(1)> [red]a[/red] [b](c) ]]> &amp; %0A"
NASTY = f"{MARKUP}\n::error::a\r::error::b\u2028::error::c ##[error]d\n```\n# e\n\x1b[2J\x9b\x00\ufffe\udcff"
RAISES = f"def main():\n    print({NASTY!r})\n    raise ValueError({NASTY!r})  # ".encode() + b"\xff\x1b[2J"
RAISES = b"# coding: latin-1\n" + RAISES.replace("\u2028".encode(), rb"\u2028")


def rendered(report):
    texts = {name: render(report, name) for name in FORMATS}
    return texts | {"github": github.annotations(report, Path()), "gradescope": gradescope.render(report)}


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def points_in(texts):
    found = {name: re.findall(r"Points: (\d+ / \d+|withheld)", text) for name, text in texts.items()}
    record = strict_json(texts["json"])
    found["json"] = ["withheld" if record["points"] is None else f"{record['points']} / {record['maxPoints']}"]
    stated = {each.get("name"): each.get("value") for each in ElementTree.fromstring(texts["junit"]).iter("property")}
    found["properties"] = [f"{stated['points']} / {stated['maxPoints']}" if stated["points"] else "withheld"]
    assert strict_json(texts["gradescope"])["score"] == record["points"]
    return found


def checks_returning(*scores):
    return "".join(f"@check\ndef t{number}(test): return {score}\n" for number, score in enumerate(scores))


@pytest.mark.parametrize(
    ("checks", "maximum", "code", "expected"),
    [
        (checks_returning(1, 0, 1), 15, "def main(): pass", "10 / 15"),
        (checks_returning(*[0.1] * 10), 10, "def main(): pass", "1 / 10"),
        (checks_returning(1, 1, 0), 10, "def main(): pass", "6 / 10"),
        (checks_returning(1, 1), 10, "def main(:", "0 / 10"),
        (checks_returning(1, 1), 10, {}, "0 / 10"),
        (checks_returning(1, "float('nan')"), 10, "def main(): pass", "withheld"),
    ],
    ids=["two of three", "tenths", "rounded down", "syntax error", "empty", "grader error"],
)
def test_points_agree(grade_code, make_assignment, checks, maximum, code, expected):
    texts = rendered(grade_code(make_assignment(checks, points=maximum), code))
    found = points_in(texts)
    assert found == dict.fromkeys(found, [expected])
    assert not [name for name, text in texts.items() if re.search(r"\bNone\b|1970", text)]


def test_ten_weights_of_a_tenth_make_a_whole_point(grade_code, make_assignment):
    weights = "".join(f"[tests.t{number}]\nweight = 0.1\n" for number in range(10))
    found = points_in(rendered(grade_code(make_assignment(checks_returning(*[1] * 10), weights, 1), "def main(): 0")))
    assert found == dict.fromkeys(found, ["1 / 1"])


def test_junit_marks_all_that_earned_nothing(grade_code, make_assignment):
    assignment = make_assignment(checks_returning(1, 0, 1, 2), '[tests.t2]\nrequires_any = ["t1"]')
    [suite] = ElementTree.fromstring(render(grade_code(assignment, "def main(): pass"), "junit"))
    assert [[child.tag for child in case] for case in suite.iter("testcase")] == [
        [],
        ["failure"],
        ["failure"],
        ["error"],
    ]
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["4", "2", "1"]


def test_a_students_text_stays_text(grade_code, make_assignment):
    report = grade_code(make_assignment(RETURNS_TRUE), {"a,b::\n::error::\x1b\udcff<i>.py": RAISES})
    [result], texts = report.test_results, rendered(report)
    assert f"ValueError: {MARKUP}" in result.message and MARKUP in result.output
    for name, text in texts.items():
        assert text.replace("\n", "").isprintable() and "##[" not in text, name
        commands = [line for line in text.splitlines() if line.lstrip().startswith("::")]
        assert len(commands) == (2 if name == "github" else 0), name
    assert MARKUP in texts["text"]
    assert "<img" not in texts["html"] and "<i>" not in texts["html"]
    assert MARKUP in ElementTree.fromstring(texts["junit"]).find(".//failure").text
    [test] = strict_json(texts["gradescope"])["tests"]
    assert MARKUP in test["output"] and strict_json(texts["gradescope"])["test_output_format"] == "text"
    blocks = MarkdownIt("commonmark").enable("table").parse(texts["markdown"])
    [fence] = [block for block in blocks if block.type == "fence"]
    assert MARKUP in fence.content and "# e" in fence.content
    assert not [block for block in blocks if block is not fence and "onerror" in block.content]
    properties, message = re.fullmatch(r"::error ([^:]*)::(.*)", texts["github"].splitlines()[0]).groups()
    assert [each.partition("=")[0] for each in properties.split(",")] == ["file", "line", "title"]
    assert message.replace("%0A", "\n").replace("%25", "%").startswith(result.message)


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_folder_may_have_any_name(make_assignment, tmp_path, format_name):
    folder = write_tree(tmp_path / os.fsdecode(b"\xff\n::error::\x1b"), {"a.py": "def main(): return True"})
    options = ["-a", str(make_assignment(RETURNS_TRUE)), "--format", format_name, "--output", str(tmp_path / "out")]
    assert run(["check", str(folder), *options]) == 0
    assert not re.search("\x1b|^::", (tmp_path / "out").read_text(encoding="utf-8"), re.MULTILINE)


@pytest.mark.parametrize("body", ["return x", "raise ValueError(x)", "print(x); 1 / 0", "import os; os._exit(x % 256)"])
def test_no_format_shows_a_hidden_tests_inputs(grade_code, make_assignment, body):
    checks = """
        @check
        def unseen(test):
            raise Wrong(f"Expected 7654321, got {test.student.call('main', 1234567)}.")
    """
    report = grade_code(make_assignment(checks, "[tests.unseen]\nhidden = true"), f"def main(x): {body}")
    giveaway = re.compile(f"1234567|7654321|code {1234567 % 256}")
    assert giveaway.search(render(report, "text"))
    assert [name for name, text in rendered(report.for_student()).items() if giveaway.search(text)] == []


def test_a_test_that_ran_out_of_time_gets_a_small_report_without_invented_values(grade_code, make_assignment):
    assignment = make_assignment(RETURNS_TRUE, "[limits]\ncpu_seconds = 0.2")
    report = grade_code(assignment, "def main():\n    while True: print('x' * 20)")
    assert report.points == 0
    for name, text in rendered(report).items():
        assert len(text) < 10_000 and not re.search(r"\bNone\b|1970", text), name


def test_github_gets_annotations_on_the_students_lines(make_assignment, tmp_path, monkeypatch, capsys):
    checks = "".join(f"@check\ndef t{number}(test): test.student.call('main', {number})\n" for number in range(12))
    write_tree(tmp_path, {"week 1/a.py": "def main(n):\n    n += 1\n    raise ValueError(n)", "summary": "Earlier\n"})
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    assert run(["check", str(tmp_path / "week 1"), "-a", str(make_assignment(checks)), "-j1", "--format=json"]) == 1
    output, log = capsys.readouterr()
    assert strict_json(output)["points"] == 0
    assert log.count("::error file=week 1/a.py,line=3,") == 10 and log.endswith("::Points: 0 / 10\n")
    assert (tmp_path / "summary").read_text().startswith("Earlier\n## trial\n\n**Points: 0 / 10**")

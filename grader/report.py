"""The one result record, which every format renders. Its JSON names are ReCodEx's."""

import shlex
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import Verdict

Judged = Literal["fully", "partly", "not"]
_HIDDEN_MESSAGE = "This test is hidden, so its details are not shown."


class StepTable(Struct, frozen=True):
    """The steps around the first impossible action."""

    columns: list[str]
    rows: list[list[str]]
    marked: int  # the row of that action


class Curve(Struct, frozen=True, rename="camel"):
    """The student's learning curve, over the band of the reference's. The band may end earlier."""

    x_label: str
    y_label: str
    x: list[int]
    student: list[float]
    low: list[float]
    high: list[float]
    bar: float | None = None  # what a threshold asks for


class Measurement(Struct, frozen=True):
    """What a threshold test saw, and what it asked for."""

    value: float
    bar: float


class CodeWarning(Struct, frozen=True):
    """A warning that Python or a library gave while the student's code ran, and the student's line that led to it."""

    text: str
    file: str
    cell: int | None
    line: int
    source: str


class TestResult(Struct, kw_only=True, rename="camel", frozen=True):
    test_name: str
    title: str
    hidden: bool
    status: Literal["OK", "FAILED", "SKIPPED"]
    verdict: Verdict
    score: float | None  # None when the grade is withheld
    judged: Judged = "fully"  # a handout's recording may not cover what the code does, and then lets it pass
    message: str = ""
    diagnosis: str | None = None
    diagnosis_name: str | None = None
    file: str | None = None  # with `line`: the line at fault, or else where the entry function starts
    cell: int | None = None  # in a notebook; `line` then counts within this cell
    line: int | None = None
    source: str = ""  # that line's text, if the line is at fault: it was located, it crashed, or time ran out on it
    worked_example: str = ""  # what the located line did in a short run, and what was due
    warnings: tuple[CodeWarning, ...] = ()
    output: str = ""  # the end of what a failing program printed
    steps: StepTable | None = None
    curve: Curve | None = None
    measurement: Measurement | None = None
    cpu_time: float | None = None  # seconds; None when no code ran
    cpu_time_limit: float
    cpu_time_exceeded: bool = False
    wall_time: float | None = None
    wall_time_limit: float
    wall_time_exceeded: bool = False
    memory: int | None = None  # KiB
    memory_limit: int
    memory_exceeded: bool = False
    exit_code: int | None = None  # set when the process ended by itself; negative for a signal

    @property
    def explanation(self) -> str:
        """The cause, its line, the evidence, and the warnings that may be a clue."""
        lines = [self.diagnosis] if self.diagnosis else []
        if self.worked_example:
            lines += [f"{_place(self)}:", f"    {self.source}", *self.worked_example.splitlines(), "What the test saw:"]
        lines += self.message.splitlines()
        for warning in self.warnings if self.verdict != "passed" else ():
            lines += [f"{_place(warning)}: {warning.text}", f"    {warning.source}"]
        return "\n".join(lines)

    def without_details(self) -> "TestResult":
        """Without all that could carry the test's inputs, except the message."""
        places = "file", "cell", "line"
        nothing: dict[str, Any] = dict.fromkeys([*places, "steps", "curve", "measurement", "exit_code"])
        return replace(self, source="", worked_example="", warnings=(), output="", **nothing)


def _place(at: TestResult | CodeWarning) -> str:
    return f"{at.file}, cell {at.cell}, line {at.line}" if at.cell else f"{at.file}, line {at.line}"


class Report(Struct, kw_only=True, rename="camel", frozen=True):
    assignment: str
    student: str
    score: float | None  # None, like the points, when the grader failed or could not tell what to load
    points: int | None
    max_points: int
    init_failed: bool  # the code could not be loaded at all
    initiation_outputs: str
    confined: bool
    false_fail_rate: float
    public_tests_left_out: int
    hidden_tests_left_out: int
    test_results: list[TestResult]
    course_grade: str | None = None  # as the course's rules give it, such as "2 / 4" or "withheld"
    course_note: str | None = None  # what counts, where deadlines or the instructor change the points
    graded_file: str | None = None  # None if no file could be chosen
    warnings: tuple[str, ...] = ()  # about the submission as a whole; they cost no points
    check_command: str = "rlgrade check"  # what checks this submission on the student's machine
    assignment_title: str = ""
    is_recorded: bool = False  # the tests were a handout's recording, which catches less than grading does
    unrecorded_tests: tuple[str, ...] = ()  # the public ones that the recording lacks

    @property
    def status(self) -> str:
        if self.points is None:
            failed = any(result.verdict == "grader_error" for result in self.test_results)
            return "grader_error" if failed else "ambiguous"
        if self.init_failed:
            return "init_failed"
        return "passed" if self.points >= self.max_points else "partial" if self.points > 0 else "failed"

    @property
    def why_withheld(self) -> str:
        """The cause and its remedy, in one line. Empty if there is a grade."""
        return next((result.message.partition("\n")[0] for result in self.test_results if result.score is None), "")

    def rerun_command(self, result: TestResult) -> str:
        """What runs that test alone. Empty if the student cannot run it, or has no reason to."""
        if result.hidden or self.init_failed or result.verdict in ("passed", "skipped", "grader_error"):
            return ""
        return f"{self.check_command} --test {shlex.quote(result.test_name)}"

    def for_student(self) -> "Report":
        """Without anything that could carry a hidden test's inputs: its message, its output, its time and memory."""
        return replace(self, test_results=[self._redacted(result) for result in self.test_results])

    def _redacted(self, result: TestResult) -> TestResult:
        if not result.hidden:
            return result
        # Code can spend time or memory in proportion to an argument, and so read it from its feedback.
        result = replace(result, cpu_time=None, wall_time=None, memory=None)
        if self.init_failed:
            return result
        if result.verdict == "skipped" and result.score is not None:
            return result.without_details()
        message = "" if result.verdict == "passed" else _HIDDEN_MESSAGE
        return replace(result.without_details(), message=message)

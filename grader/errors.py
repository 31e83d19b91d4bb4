"""The ways in which grading stops."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

Verdict = Literal["passed", "wrong", "crashed", "time", "memory", "skipped", "grader_error"]


class CannotGrade(Exception):
    """The user's input or machine is at fault. The message is shown in place of a traceback."""


@contextmanager
def needing_extra(extra: str, option: str) -> Iterator[None]:
    """Around the import of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise CannotGrade(f"{option} needs {error.name}. In rlgrade's folder, run: pip install '.[{extra}]'") from error


@dataclass(frozen=True)
class Diagnosis:
    """A known cause. Students see it on hidden tests too, so it quotes neither their text nor the test's inputs."""

    name: str
    text: str


@dataclass(frozen=True)
class FaultyLine:
    """A line of the student's, and a `worked_example` of what it did. `Recording.blame` makes one."""

    file: str
    line: int
    worked_example: str
    refutes_diagnosis: bool = False  # it shows that the mistake which the test has named only looked like the cause


class Failure(Exception):
    """The submission is at fault, and the test scores 0."""

    def __init__(self, verdict: Verdict, message: str, diagnosis: Diagnosis | None = None) -> None:
        super().__init__(message)
        self.verdict: Verdict = verdict
        self.message = message
        self.diagnosis = diagnosis
        self.exception_name = ""  # what the student's code raised, if it did
        self.doubt = ""  # why the work may be right all the same. The grade is then withheld
        self.place: tuple[str, int] | None = None  # the student's file and line


class Wrong(Failure):
    """Raised by a check: the code ran, but not as a correct solution would.

    `locate` may be set to a function that takes the test and returns the `FaultyLine`, or None. It is called after the
    verdict, and may run the student's code again with `watch`. An audit sets it by itself.
    """

    def __init__(self, message: str, diagnosis: Diagnosis | None = None) -> None:
        super().__init__("wrong", message, diagnosis)
        self.locate: Callable[[Any], FaultyLine | None] | None = None

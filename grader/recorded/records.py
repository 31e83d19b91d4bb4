"""What a handout knows of a test."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from grader.errors import Diagnosis
from grader.sandbox.worker.steering.following import Route
from reference.arrays import Bools, Floats
from reference.trace import Trace

Path = tuple[Any, ...]  # the indices and keys that lead to a part of a reply
Suspect = tuple[int, Diagnosis]  # a known mistake may have several forms, which the number tells apart


@dataclass(frozen=True)
class Pin:
    """A part of the solution's reply, and what the real test made of other values in its place."""

    path: Path
    value: Any
    margin: Floats | None = None  # for numbers: an entry that is further off is refused. Infinite where that is unknown
    refused: tuple[frozenset[int], ...] = ()  # for whole numbers: the other values that each entry may not have
    is_fixed: bool = False  # for anything else: every other value that was tried was refused


class Policy(NamedTuple):
    """What a learner would do on each recorded step."""

    chances: Floats  # (steps, actions)
    greedy: Bools


@dataclass(frozen=True)
class RecordedChoices:
    readings: list[Policy]
    values: Floats  # (steps, actions): what the first reading ranks actions by
    judged: Bools
    has_greedy_step: bool
    is_rate_free: bool  # the student chooses ε, and the chances are those of the highest
    mistakes: dict[Suspect, Policy]  # for the first steps only


@dataclass(frozen=True)
class RecordedTable:
    path: Path
    symbol: str
    blank: Floats
    allowed: list[tuple[Floats, Floats]]  # for each reading, the least and the most that each entry may be
    mistakes: dict[Suspect, tuple[Floats, Floats]]


@dataclass(frozen=True)
class History:
    """The first steps of a run, and the learner's table after each. NaN stands for an entry that is not known."""

    trace: Trace
    first: Floats
    changes: list[dict[int, tuple[list[int], list[float]]]]  # for each reading, by the number of steps: entries, values

    def start(self, rows: int) -> Trace:
        return Trace(*(getattr(self.trace, column.name)[:rows] for column in fields(Trace)))


@dataclass(frozen=True)
class Words:
    """How messages speak of a run."""

    places: list[str]
    states: list[str | None]
    actions: list[str]
    verb: str
    experience: str
    unit: str
    has_one_state: bool
    action_word: str = "action"


@dataclass(eq=False)
class Item:
    call: str = ""  # how a failure shows what was called
    # If this item fails, the real test goes on to these, and may yet pass. None where it would fail at once.
    fallback: "list[Item] | None" = None
    # If the code crashes, the real test tries these in turn. Empty where it may pass without them.
    retries: "list[Item] | None" = None


@dataclass(eq=False, kw_only=True)
class Request(Item):
    """Something that the test had the student's process do."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    pins: list[Pin] = field(default_factory=list)
    raises: str = ""  # the exception that the solution raised
    must_raise: bool = False
    own_from: int = 0  # how many levels down in the reply the student's own result begins


@dataclass(eq=False, kw_only=True)
class Run(Item):
    """A request in which the code plays in an environment."""

    route: Route
    words: Words
    planned: int | None = None
    is_length_exact: bool = False
    owns_environment: bool = False  # it is in the student's file, so the code may get by without `step`
    table: RecordedTable | None = None
    judges_table: bool = False
    excuses_values: bool = False  # the real test may hold the choices against the code's own values, if they are wrong
    choices: RecordedChoices | None = None
    history: History | None = None
    pins: list[Pin] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Rerun(Item):
    """A call of one of the grader's own kinds of check, whose arguments hold no answer as code."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class RecordedTest:
    title: str
    items: list[Item]


def part_of(reply: Any, path: Path) -> Any:
    """Raises `LookupError` if the reply has no such part."""
    for key in path:
        if not isinstance(reply, list | dict | np.ndarray):
            raise LookupError(key)
        reply = reply[key]
    return reply

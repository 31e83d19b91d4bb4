"""One call of the student's code, as a driver recorded it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from grader.audit.dictionaries import table_from
from grader.errors import Failure, FaultyLine, Wrong
from grader.sandbox.student import called_with
from reference.arrays import Bools, Floats, Ints
from reference.trace import RecordedEpisode, Trace


class Coin(NamedTuple):
    """Where the environment offers to toss the coin of ε-greedy code: what it answered before each step."""

    epsilon: float
    asked: Bools  # exactly once, and with this ε
    said_greedy: Bools


@dataclass(frozen=True, eq=False)
class EpisodicRun:
    """One call of the student's code: its `flags`, what it did, and what it `returned`.

    `episodes` lists what it did in `env` as `RecordedEpisode`s, and `trace` has the same as arrays. A driver of your
    own can make one from a `Trace`, and subclass it to word its steps differently.
    """

    flags: dict[str, Any]
    trace: Trace
    returned: Any = None
    env: Any = None
    again: "Callable[[int], EpisodicRun] | None" = None  # plays a fresh run like this one, of a given length
    previous: "EpisodicRun | None" = None  # the call before it in the same process, for state that leaks
    unjudged: Bools | None = None  # the steps on which any action will do, such as exploring starts
    coin: Coin | None = None
    call: str | None = None  # how a failure shows the call, unless it was of `main` with the flags
    result: Any = None  # all that a function returned, where `returned` is only its table
    # Like `again`, for the short runs in which the faulty line is located. It stays when a check removes `again`.
    shorter: "Callable[[int], EpisodicRun] | None" = None
    chooses_early: bool | None = None  # where the driver decides whether an action is chosen before the last update
    replays: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)  # the audit's cache

    action_word: ClassVar[str] = "action"
    verb: ClassVar[str] = "took"
    experience: ClassVar[str] = "your experience so far makes"
    unit: ClassVar[str] = "episode"  # what `clock` and `planned` count
    earning: ClassVar[str] = "return"  # of one unit

    def __post_init__(self) -> None:
        object.__setattr__(self, "shorter", self.shorter or self.again)

    @property
    def episodes(self) -> list[RecordedEpisode]:
        return self.trace.episodes

    @property
    def action_count(self) -> int:
        return int(self.env.action_space.n)

    @property
    def planned(self) -> int | None:
        """The length that the student was asked for, if any."""
        return self.flags.get("episodes")

    @property
    def clock(self) -> Ints:
        """For each step, how many units were finished before it."""
        return self.trace.episode_numbers

    def table(self, shape: tuple[int, ...], blank: Floats | float = 0.0) -> Floats:
        """What was returned, as an array of this shape. Raises `Wrong` if it is neither that nor a dictionary.

        A dictionary maps states to values, or to rows or dictionaries of action values. Its keys may also be (state,
        action), and a state may be a tuple. The entries that it lacks are those of `blank`.
        """
        if (key := ("table", shape)) not in self.replays:
            self.replays[key] = table_from(self.returned, shape)
        table, is_given = self.replays[key]
        return np.where(is_given, table, blank)

    def shown_on_failure(self) -> AbstractContextManager[None]:
        """In a `with`, adds the call of this run to the message of a failure."""
        return called_as(self.call) if self.call else called_with(self.flags)

    def place(self, row: int) -> dict[str, int]:
        """Where a step stands, counted from 1."""
        return {"Episode": self.trace.episode_numbers[row] + 1, "Step": self.trace.step_numbers[row] + 1}

    def describe_place(self, row: int) -> str:
        return ", ".join(f"{name} {number}" for name, number in self.place(row).items()).capitalize()

    def describe_action(self, action: int) -> str:
        return f"{self.action_word} {action}"

    def describe_state(self, row: int) -> str | None:
        return str(self.trace.states[row])

    def describe_entry(self, symbol: str, entry: tuple[int, ...]) -> str:
        """An entry of the returned table."""
        return f"{symbol}{list(entry)}"

    def expect_length(self, exactly: bool) -> None:
        """Unless `exactly`, the length may be a little off, so that this fault need not cost every test."""
        played = len(self.episodes)
        if not played:
            raise Wrong("Your code played no episode. It should call env.reset() and env.step() on the given `env`.")
        if self.planned is None:
            return
        if played != self.planned and (exactly or played < 0.9 * self.planned - 1):
            raise Wrong(f"Your code played {played} episodes instead of {self.planned}.")
        for number, episode in enumerate(self.episodes, start=1):
            if not episode.over:
                raise Wrong(f"Your code left episode {number} after step {len(episode.actions)}, before it had ended.")


@dataclass(frozen=True, eq=False, kw_only=True)
class ArmsRun(EpisodicRun):
    """A run on a bandit: one episode of `steps` pulls among `arms`, which does not end. Its length counts steps."""

    arms: int
    steps: int
    states: int = 1  # a contextual bandit has more

    action_word = "arm"
    verb = "pulled"
    experience = "your rewards so far make"
    unit = "step"
    earning = "reward"

    @property
    def action_count(self) -> int:
        return self.arms

    @property
    def planned(self) -> int:
        return self.steps

    @property
    def clock(self) -> Ints:
        return self.trace.step_numbers

    def place(self, row: int) -> dict[str, int]:
        return {"Step": row + 1}

    def describe_state(self, row: int) -> str | None:
        return str(self.trace.states[row]) if self.states > 1 else None

    def describe_entry(self, symbol: str, entry: tuple[int, ...]) -> str:
        return super().describe_entry(symbol, entry if self.states > 1 else entry[-1:])

    def expect_length(self, exactly: bool) -> None:
        if exactly and len(self.trace) != self.planned:
            raise Wrong(f"Your code played {len(self.trace)} steps instead of {self.planned}.")


@contextmanager
def called_as(call: str) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        failure.message += f"\nCalled as {call}"
        raise


def expect_episodes(*runs: EpisodicRun) -> None:
    """Raises `Wrong` unless each run has exactly as many episodes as its flag `episodes` asks for."""
    for run in runs:
        expect_length(run, exactly=True)


def expect_length(run: EpisodicRun, exactly: bool) -> None:
    def locate(test: Any) -> FaultyLine | None:
        from grader.audit.locating.lengths import wrong_length

        return wrong_length(test, run)

    try:
        with run.shown_on_failure():
            run.expect_length(exactly)
    except Wrong as wrong:
        wrong.locate = locate
        raise

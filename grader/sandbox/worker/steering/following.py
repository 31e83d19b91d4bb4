"""Runs a recorded request, and stops the student's code where it leaves the recorded steps."""

import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import FrameType
from typing import Any, Literal, NoReturn

import numpy as np
from msgspec import Struct

from grader.sandbox.worker.program import Program
from grader.sandbox.worker.steering import generators
from grader.sandbox.worker.steering.generators import Steering, guided_call
from grader.sandbox.worker.steering.guide import Direction, Guide, Style, flat

Numbers = tuple[float, ...]
_TRIES_FOR_A_SAMPLE = 5
Ending = Literal["returned", "other_action", "past_the_end", "past_an_episode", "other_path", "unseen"]


@dataclass(frozen=True)
class Route:
    """A recorded run. Its environment is either a `tape` of the judge's answers, or runs beside the student's code."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    actions: int  # how many there are
    directions: Sequence[Direction]
    tape: Sequence[tuple[Any, Any]] = ()  # questions and answers
    step_name: str = ""  # otherwise the qualified name of the environment's `step`,
    surroundings: Sequence[tuple[Numbers, Numbers]] = ()  # with the other arguments and the result of each call


class Walk(Struct, array_like=True):
    """How far the code came."""

    ending: Ending = "returned"
    rows: int = 0  # of steps that went as recorded
    action: int = -1  # the one that it took instead
    reply: Any = None
    draws: int = 0
    even_draws: list[int] = []
    rates: dict[int, float] = {}
    weights: dict[int, list[float]] = {}


class _Stop(BaseException):
    """Not an `Exception`, so that a student's `except Exception` does not swallow it."""


def prepare(program: Program) -> None:
    generators.install(str(program.folder))
    program.reload()


def follow(program: Program, route: Route, style: Style, always_explores: bool, rows: int | None = None) -> Walk:
    """With `rows`, the code is stopped after that many steps."""
    guide = Guide(route.directions[:rows], route.actions, style, always_explores)
    return _Follower(route, guide, rows).walk(program, route.arguments)


def sample(
    program: Program, route: Route, style: Style, always_explores: bool, row: int, count: int, seconds: float
) -> list[int]:
    """The actions that the code takes on step `row` when left to chance, in many runs that are led up to there."""
    deadline, rng = time.process_time() + seconds, np.random.default_rng()

    def once(arguments: tuple[Any, ...], tosses_early: bool) -> Walk | None:
        guide = Guide(route.directions[:row], route.actions, style, always_explores)
        guide.last_coin = row - tosses_early  # code may toss a step's coin on the step before
        walk = _Follower(route, guide, row).walk(program, arguments)
        return walk if walk.ending == "other_action" and walk.rows == row else None

    # A generator that is out of our reach would repeat itself under one seed. But the seed may decide the environment.
    may_reseed = once(_reseeded(route.arguments, rng), False) is not None
    actions: list[int] = []
    for _ in range(_TRIES_FOR_A_SAMPLE * count):
        if len(actions) == count or time.process_time() > deadline:
            break
        walk = once(_reseeded(route.arguments, rng) if may_reseed else route.arguments, True)
        if walk and (may_reseed or walk.draws):
            actions.append(walk.action)
    return actions


def _reseeded(arguments: tuple[Any, ...], rng: np.random.Generator) -> tuple[Any, ...]:
    seed = {"seed": int(rng.integers(2**22))}
    return tuple(each | seed if isinstance(each, dict) and "seed" in each else each for each in arguments)


def arguments_of(frame: FrameType) -> list[Any]:
    """Those of a call that has just begun."""
    values = frame.f_locals
    return [values.get(name) for name in frame.f_code.co_varnames[: frame.f_code.co_argcount]]


def outcome_of(result: Any) -> Numbers:
    return flat([part for part in result if not isinstance(part, dict)] if isinstance(result, tuple) else result)


def _note_thread(*_: Any) -> None:
    Steering.has_threads = True
    sys.setprofile(None)


class _Follower:
    def __init__(self, route: Route, guide: Guide, last_row: int | None) -> None:
        self._route = route
        self._guide = guide
        self._last_row = last_row
        self._walk = Walk()
        self._position = 0  # on the tape
        self._env: Any = None

    def walk(self, program: Program, arguments: tuple[Any, ...]) -> Walk:
        walk, guide, route = self._walk, self._guide, self._route
        if route.tape:
            program.ask = self._answer  # type: ignore[method-assign]
        else:
            sys.setprofile(self._watch)
            threading.setprofile(_note_thread)
        try:
            with suppress(_Stop):
                walk.reply = guided_call(guide, route.function, program, *arguments)
        except Exception:
            if walk.ending == "returned":
                raise
        finally:
            sys.setprofile(None)
            threading.setprofile(None)
            vars(program).pop("ask", None)
        if Steering.has_threads and (walk.ending, guide.row) != ("returned", len(route.directions)):
            walk.ending = "unseen"  # steps in other threads are not watched
        walk.rows, walk.draws, walk.rates, walk.weights = guide.row, guide.draws, guide.rates, guide.weights
        walk.even_draws = guide.even_draws
        return walk

    def _stop(self, ending: Ending, action: int = -1) -> NoReturn:
        if self._walk.ending == "returned":
            self._walk.ending, self._walk.action = ending, action
        raise _Stop

    def _expect(self, action: int) -> None:
        row, directions = self._guide.row, self._route.directions
        if row >= len(directions):
            self._stop("past_the_end")
        if not 0 <= action < self._route.actions:
            self._stop("other_path")
        if action != directions[row].action or row == self._last_row:
            self._stop("other_action", action)

    def _answer(self, question: Any) -> Any:
        tape, position = self._route.tape, self._position
        expected = tape[position][0] if position < len(tape) else None
        if self._walk.ending != "returned":
            raise _Stop
        if type(question) is int:
            if isinstance(expected, dict):
                self._stop("past_an_episode" if position else "other_path")
            self._expect(question)
            self._guide.advance()
        elif not isinstance(question, dict):
            self._stop("other_path")
        elif not isinstance(expected, dict) or flat(question) != flat(expected):
            return self._spare_reset(question)
        self._position += 1
        return tape[position][1]

    def _spare_reset(self, options: dict[str, Any]) -> Any:
        """One that no step follows may give any start, and one that is repeated may give the same again."""
        tape, position = self._route.tape, self._position
        previous = tape[position - 1] if position else (None, None)
        if isinstance(previous[0], dict) and flat(previous[0]) == flat(options):
            return previous[1]
        if position == len(tape) or (not position and not options):
            return tape[0][1]
        self._stop("other_path")

    def _watch(self, frame: FrameType, event: str, result: Any) -> None:
        if frame.f_code.co_name != "step" or frame.f_code.co_qualname != self._route.step_name:
            return
        if event == "call":
            Steering.in_step += 1
            self._begin_step(arguments_of(frame))
        elif event == "return":
            Steering.in_step -= 1
            if result is not None:  # otherwise it has raised
                if outcome_of(result) != self._route.surroundings[self._guide.row][1]:
                    self._stop("other_path")
                self._guide.advance()

    def _begin_step(self, arguments: list[Any]) -> None:
        row, surroundings = self._guide.row, self._route.surroundings
        if len(arguments) > 1:
            self._env = arguments[0] if self._env is None else self._env
            if arguments[0] is not self._env:
                self._stop("other_path")
        action = flat(arguments[-1:])
        if len(action) != 1 or not action[0].is_integer():
            self._stop("other_path")
        if row < len(surroundings) and flat(arguments[:-1]) != surroundings[row][0]:
            self._stop("other_path")
        self._expect(int(action[0]))

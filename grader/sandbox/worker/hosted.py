"""The student's end of an environment that the judge hosts, where its inner state is out of reach.

The questions that it asks, which `grader.checks.host.Host` answers:

    options, a dictionary       reset
    an integer                  step, with actions that are numbered from 0
    [STEP, action]              step, with other actions
    [COPY, number, question]    one of these, for a copy of the environment
"""

import copy
import itertools
import threading
from collections.abc import Callable
from typing import Any, Self

import gymnasium

from grader.sandbox.observations import unpacked
from grader.sandbox.spaces import member_of, numbered_actions
from grader.sandbox.worker.actions import InvalidAction, checked_action
from grader.sandbox.worker.vectors import run_vectors_in_process

STEP, COPY = "step", "copy"
NO_EPISODE = "The episode is over, or has not begun. Call env.reset() before env.step()."

_copy_numbers = itertools.count()


class Line:
    """Lets one thread at a time ask the judge, and none once the `with` block has ended."""

    def __init__(self, ask: Callable[[Any], Any]) -> None:
        self._ask = ask
        self._lock = threading.Lock()
        self._open = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open = False
        with self._lock:  # a thread that outlives `main` may be in the middle of a question
            pass

    def ask(self, question: Any) -> Any:
        with self._lock:
            return self._ask(question) if self._open else None


class HostedEnv(gymnasium.Env[Any, Any]):
    """Asks the judge for each step."""

    def __init__(
        self, ask: Callable[[Any], Any], observation_space: gymnasium.Space[Any], action_space: gymnasium.Space[Any]
    ) -> None:
        self.observation_space = observation_space
        self.action_space = action_space
        self._ask = ask
        self._actions = copy.deepcopy(action_space)  # students' wrappers may change the public one
        self._numbered = numbered_actions(action_space)
        self._copy_number: int | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> "HostedEnv":
        """A copy plays episodes of its own, which are not recorded. It shares no draw, and not the running episode."""
        twin = memo[id(self)] = copy.copy(self)
        vars(twin).update(copy.deepcopy({key: value for key, value in vars(self).items() if key != "_ask"}, memo))
        twin._copy_number = next(_copy_numbers)
        return twin

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        """A seed is accepted and ignored.

        The episodes stay those of the test. Reseeding `np_random` would make code that explores with it repeat the same
        draws in each episode.
        """
        reply = self._put(dict(options or {}))
        if reply is None:
            raise RuntimeError("The grader has ended this run.")
        return reply

    def step(self, action: Any) -> Any:
        reply = self._put(checked_action(action, self._numbered) if self._numbered else [STEP, self._member(action)])
        if not reply:
            hint = "" if self._copy_number is None else " A copy does not take over the original's episode."
            raise RuntimeError(NO_EPISODE + hint)
        state, reward, terminated, truncated, info = reply
        return unpacked(*state), reward, terminated, truncated, info

    def render(self) -> None:
        """Nobody watches during grading."""

    def _member(self, action: Any) -> Any:
        try:
            return member_of(self._actions, action)
        except ValueError as reason:
            raise InvalidAction(action, self._actions, str(reason)) from None

    def _put(self, question: Any) -> Any:
        return self._ask(question if self._copy_number is None else [COPY, self._copy_number, question])


def with_env(
    program: Any,
    observation_space: gymnasium.Space[Any],
    action_space: gymnasium.Space[Any],
    play: Callable[..., Any],
    *arguments: Any,
) -> Any:
    """Calls `play(program, env, *arguments)` on the hosted environment."""
    run_vectors_in_process()
    with Line(program.ask) as line:
        return play(program, HostedEnv(line.ask, observation_space, action_space), *arguments)


def call_main(program: Any, env: HostedEnv, flags: dict[str, Any]) -> Any:
    return program.main(flags, env)

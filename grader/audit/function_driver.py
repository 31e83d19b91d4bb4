"""The driver for a function of any name that gets an environment and runs the loop."""

from collections.abc import Callable, Mapping
from typing import Any

from grader.audit.hosted_driver import Env, EnvForLength, env_for, record
from grader.audit.run import EpisodicRun, called_as
from grader.checks.test import Test
from grader.checks.values import show
from grader.errors import Wrong
from grader.sandbox.worker.functions import call_with_env
from reference.trace import Trace


def play_function(
    test: Test,
    name: str,
    env: Env | EnvForLength,
    arguments: Mapping[str, Any],
    *,
    length: str = "episodes",
    table_at: int | None = None,
    view: Callable[[Env], Any] | None = None,
    give_up_after: int | None = None,
) -> EpisodicRun:
    """Calls the student's `name(env, **arguments)`, and records what it does. Actions must be `Discrete`.

    List `arguments` in the template's order. They are passed by name, or by position where a student has renamed one.
    `length` names the one that gives the number of episodes. `env` may also be a function from that number to an
    environment. A global environment in the student's file is replaced with it.

    The function returns its table, as an array or a dictionary. If it returns a tuple, `table_at` is the table's
    index, and the run's `result` is the whole tuple. `view(env)` runs in the student's process, and makes what the
    function gets, such as a wrapper with an older interface. With `give_up_after`, an episode that has lasted that many
    steps may be left, and then counts as truncated.
    """
    planned = arguments.get(length)
    played_env = env_for(env, planned)
    shown = (f"{key}={'...' if callable(value) else repr(value)}" for key, value in arguments.items())
    call = f"{name}({', '.join(['env', *shown])})"
    with called_as(call):
        episodes, result = record(test, played_env, name, planned, call_with_env, name, arguments, view)
        table = _table_in(result, table_at, name)
    for episode in episodes:
        if give_up_after and not episode.over and len(episode.actions) >= give_up_after:
            episode.truncated = True

    def again(episodes: int) -> EpisodicRun:
        longer = {**arguments, length: episodes}
        return play_function(
            test, name, env, longer, length=length, table_at=table_at, view=view, give_up_after=give_up_after
        )

    flags = {"seed": test.seed(), **arguments, "episodes": planned}
    return EpisodicRun(flags, Trace.of(episodes), table, played_env, again, call=call, result=result)


def _table_in(result: Any, index: int | None, name: str) -> Any:
    if index is None:  # some students return their scores too, after the table
        return result[0] if isinstance(result, list) and len(result) > 1 and _is_table_first(*result[:2]) else result
    if not isinstance(result, list) or not -len(result) <= index < len(result):
        raise Wrong(f"`{name}` should return a tuple, as in the template, but it returned {show(result)}.")
    return result[index]


def _is_table_first(first: Any, second: Any) -> bool:
    """As opposed to a list of rows, which are all alike."""
    return isinstance(first, dict) and not isinstance(second, dict)

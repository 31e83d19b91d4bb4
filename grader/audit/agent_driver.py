"""The driver for a class. The loop runs in the student's process, and calls the methods that the author names."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.audit.run import ArmsRun, EpisodicRun, called_as
from grader.checks.test import Test
from grader.sandbox import crashes
from grader.sandbox.wire import BadEvidence
from grader.sandbox.worker.agents import AgentMethods, play_in_env, play_on_bandit
from reference.arrays import Floats
from reference.trace import Trace

if TYPE_CHECKING:
    from grader.audit.hosted_driver import Env, EnvForLength


def play_agent(
    test: Test, name: str, methods: AgentMethods, env: "Env | EnvForLength", settings: Mapping[str, Any], episodes: int
) -> EpisodicRun:
    """Makes an agent of the student's class `name` from `settings`, and plays that many episodes with it in `env`.

    `methods` says how to use the class. The run's `flags` are the settings, and what it `returned` is the agent's
    table at the end. Actions must be `Discrete`. `env` may also be a function from `episodes` to an environment.
    """
    from grader.audit.hosted_driver import env_for, host_of, refereed  # a bandit need not wait for Gymnasium

    played_env, call = env_for(env, episodes), _describe(name, settings)
    host = host_of(test, played_env)
    with called_as(call):
        arguments = name, methods, settings, host.actions, episodes
        played, table = refereed(test, host, name, episodes, play_in_env, *arguments)

    def again(episodes: int) -> EpisodicRun:
        return play_agent(test, name, methods, env, settings, episodes)

    flags = {"seed": test.seed(), **settings, "episodes": episodes}
    chooses_early = methods.chooses_early if methods.act else None
    return EpisodicRun(flags, Trace.of(played), table, played_env, again, call=call, chooses_early=chooses_early)


def play_bandit_agent(
    test: Test,
    name: str,
    methods: AgentMethods,
    draw_rewards: Callable[[int], Floats],
    settings: Mapping[str, Any],
    steps: int,
) -> EpisodicRun:
    """The same as `play_agent` for a bandit, at a fraction of the cost. The state is always 0, and nothing ends.

    `draw_rewards(steps)` returns an array with a row for each step, which holds what each arm would pay then.
    """
    rewards, call = np.asarray(draw_rewards(steps), np.float64), _describe(name, settings)
    arms = rewards.shape[1]
    with called_as(call):
        pulled, table = test.student.run(
            play_on_bandit, rewards, name, methods, settings, returns=tuple[list[int], Any]
        )
    if len(pulled) != steps or not 0 <= min(pulled) <= max(pulled) < arms:
        raise crashes.tampered(BadEvidence("the list of arms is not one that the loop could have kept"))

    def again(steps: int) -> EpisodicRun:
        return play_bandit_agent(test, name, methods, draw_rewards, settings, steps)

    actions, states, never = np.array(pulled, np.int64), [0] * steps, np.zeros(steps, bool)
    trace = Trace(np.zeros(steps, np.int64), states, actions, rewards[np.arange(steps), actions], states, never, never)
    return ArmsRun(dict(settings), trace, table, again=again, call=call, arms=arms, steps=steps)


def _describe(name: str, settings: Mapping[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in settings.items())})"

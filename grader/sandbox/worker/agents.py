"""The loop that plays an object of a student's class. It runs in the student's process."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.sandbox.observations import unpacked
from grader.sandbox.worker.actions import checked_action
from grader.sandbox.worker.parameters import construct
from grader.sandbox.worker.program import Unusable


class Transition(NamedTuple):
    """One step, as `learn` and `end` get it."""

    state: Any
    action: int
    reward: float
    next_state: Any
    terminated: bool = False
    truncated: bool = False
    next_action: int | None = None  # only with `chooses_early`, and never after `terminated`


@dataclass(frozen=True, kw_only=True)
class AgentMethods:
    """Says how to use a student's class. Each function runs in the student's process, so it must hold no answer.

    - `make(cls, settings)` returns a fresh agent. By default it calls the class with the settings: by name, or by
      position where a student has renamed one.
    - `start(agent, state)` is called when an episode begins. It is optional.
    - `act(agent, state)` returns an action. Leave it out if one call both learns and acts: `start` and `learn` then
      return the next action.
    - `learn(agent, step)` is called after a step. `step` has `state`, `action`, `reward`, `next_state`, `terminated`,
      `truncated` and `next_action`.
    - `end(agent, step)` is called for an episode's last step, in place of `learn`. It is optional.
    - `table(agent)` returns what the agent has learnt, as an array or a dictionary. Without it, only choices show that.

    With `chooses_early`, `act` is called before `learn`, and its result is `step.next_action`, as Sarsa needs.
    """

    make: Callable[[Any, dict[str, Any]], Any] = construct
    start: Callable[[Any, Any], Any] | None = None
    act: Callable[[Any, Any], Any] | None = None
    learn: Callable[[Any, Transition], Any]
    end: Callable[[Any, Transition], Any] | None = None
    table: Callable[[Any], Any] | None = None
    chooses_early: bool = False

    def __post_init__(self) -> None:
        if not self.act and (self.chooses_early or not self.start):
            raise TypeError("AgentMethods needs `act`, or else a `start` and a `learn` that return the next action.")


class _Player:
    def __init__(self, program: Any, name: str, methods: AgentMethods, settings: Mapping[str, Any], actions: int):
        self._name = name
        self._methods = methods
        self._actions = actions
        self._agent = methods.make(program.attribute(name), dict(settings))

    def first_action(self, state: Any) -> int:
        methods = self._methods
        action = methods.start(self._agent, state) if methods.start else None
        return self._checked(methods.act(self._agent, state) if methods.act else action)

    def next_action(self, step: Transition) -> int:
        """Learns from a step that is not the last."""
        if self._methods.chooses_early:
            action = self._act(step.next_state)
            self._methods.learn(self._agent, step._replace(next_action=action))
            return action
        action = self._methods.learn(self._agent, step)
        return self._act(step.next_state) if self._methods.act else self._checked(action)

    def finish(self, step: Transition) -> None:
        if self._methods.chooses_early and not step.terminated:
            step = step._replace(next_action=self._act(step.next_state))
        (self._methods.end or self._methods.learn)(self._agent, step)

    def table(self) -> Any:
        return self._methods.table(self._agent) if self._methods.table else None

    def _act(self, state: Any) -> int:
        assert self._methods.act
        return self._checked(self._methods.act(self._agent, state))

    def _checked(self, action: Any) -> int:
        try:
            return checked_action(action, self._actions)
        except ValueError:
            wanted = f"a whole number from 0 to {self._actions - 1}"
            raise Unusable(f"`{self._name}` returned {action!r:.60} as its action, which must be {wanted}.") from None


def play_in_env(
    program: Any, name: str, methods: AgentMethods, settings: Mapping[str, Any], actions: int, episodes: int
) -> Any:
    """Returns the agent's table. It asks the judge as a `HostedEnv` would, and so saves the import of Gymnasium."""
    player = _Player(program, name, methods, settings, actions)

    def step(action: int) -> Any:  # the tracer knows a step by this name
        return program.ask(action)

    for _ in range(episodes):
        state = program.ask({})[0]
        action = player.first_action(state)
        while True:
            observation, reward, terminated, truncated, _ = step(action)
            next_state = unpacked(*observation)
            transition = Transition(state, action, reward, next_state, terminated, truncated)
            if terminated or truncated:
                break
            state, action = next_state, player.next_action(transition)
        player.finish(transition)
    return player.table()


def play_on_bandit(
    program: Any, rewards: Any, name: str, methods: AgentMethods, settings: Mapping[str, Any]
) -> tuple[list[int], Any]:
    """`rewards` has a row for each step, and a column for each arm. Returns the arms pulled, and the agent's table."""
    player = _Player(program, name, methods, settings, rewards.shape[1])
    pulled = [player.first_action(0)]

    def step(action: int) -> Transition:  # the tracer knows a step by this name
        return Transition(0, action, rewards.item(len(pulled) - 1, action), 0)

    for _ in range(len(rewards)):
        pulled.append(player.next_action(step(pulled[-1])))
    return pulled[:-1], player.table()

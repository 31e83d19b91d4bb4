"""The student's end of `play_own_env`: answers `gym.make` with the test's environment, and records the actions."""

import functools
import gc
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec
from msgspec import Struct

from grader.sandbox.worker.actions import checked_action

Env = gymnasium.Env[Any, Any]


@dataclass(frozen=True)
class Answer:
    """What `gym.make(name)` is to give."""

    name: str
    make_env: Callable[[], Env]
    max_episode_steps: int | None
    options: Mapping[str, Any]  # those that `gym.make` may be given
    seed: int

    def start(self, env: Env, episode: int) -> tuple[Any, dict[str, Any]]:
        """Each episode has a seed of its own, so that the judge can replay it however episodes were interleaved."""
        return env.reset(seed=self.seed + episode)


class Played(Struct, array_like=True):
    """One episode. The judge works out its states and rewards for itself."""

    env_number: int  # which call of `gym.make` gave its environment
    other_options: list[str]  # given to that call, and not allowed
    first_draw: float  # of the generator that the student seeds: it repeats if every episode gets the same seed
    actions: list[int]


class Recording(Struct, array_like=True):
    episodes: list[Played]
    returned: Any = None


class RecordingEnv(Env):
    """Stands where the named environment would. Any attribute that it lacks, such as `P`, is the test environment's."""

    def __init__(self, answer: Answer, episodes: list[Played], number: int, other_options: list[str]) -> None:
        self._env = answer.make_env()
        self._answer = answer
        self._episodes = episodes
        self._number = number
        self._other_options = other_options
        self._live: Played | None = None
        self.observation_space = self._env.observation_space
        self.action_space = self._env.action_space
        self._actions = int(self.action_space.n)  # type: ignore[attr-defined]
        # Code that seeds nothing must still get the same grade every time.
        super().reset(seed=answer.seed + 2**64 + number)
        self.action_space.seed(int(self.np_random.integers(2**63)))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._env.unwrapped, name)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        super().reset(seed=seed)
        self._live = Played(self._number, self._other_options, self.np_random.random(), [])
        self._episodes.append(self._live)
        return self._answer.start(self._env, len(self._episodes) - 1)

    def step(self, action: Any) -> Any:
        if self._live is None:
            raise RuntimeError("The episode is over, or has not begun. Call env.reset() before env.step().")
        action = checked_action(action, self._actions)
        self._live.actions.append(action)
        state, reward, terminated, truncated, info = self._env.step(action)
        truncated = truncated or len(self._live.actions) == self._answer.max_episode_steps
        if terminated or truncated:
            self._live = None
        return state, reward, terminated, truncated, info

    def render(self) -> None:
        """Nobody watches during grading."""


def record_main(program: Any, flags: Mapping[str, Any], answer: Answer) -> Recording:
    """Calls `main(args)`."""
    must_reload = _made_env_while_loading()
    recording = Recording([])
    _register(answer, recording.episodes)
    if must_reload:
        program.reload()
    recording.returned = program.main(flags)
    return recording


@functools.cache  # only the first look comes before any call of `main`
def _made_env_while_loading() -> bool:
    """If so, the file holds a real environment, and perhaps tables that it read from one."""
    return any(issubclass(type(each), gymnasium.Env) for each in gc.get_objects())


def _register(answer: Answer, episodes: list[Played]) -> None:
    """Answers every version of the name, since which ones exist depends on the student's Gymnasium."""
    numbers = itertools.count()

    def make(render_mode: str | None = None, **options: Any) -> RecordingEnv:
        others = [name for name, value in options.items() if (name, value) not in answer.options.items()]
        return RecordingEnv(answer, episodes, next(numbers), others)

    wanted = EnvSpec(answer.name)
    installed = [spec for spec in gymnasium.registry.values() if spec.name == wanted.name]
    for name in {answer.name, *(spec.id for spec in installed if spec.namespace == wanted.namespace)}:
        gymnasium.registry[name] = EnvSpec(
            name, make, max_episode_steps=answer.max_episode_steps, disable_env_checker=True
        )

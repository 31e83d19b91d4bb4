"""The student's end of a threshold test: train freely, then start an evaluation that ends the program."""

import importlib
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from grader.sandbox.worker.hosted import HostedEnv

Env = gymnasium.Env[Any, Any]

_MAX_REPORTED_EPISODES = 100_000
_OWN_OPTIONS = ("start_evaluation", "logging")


class EvaluationEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The `env` that `main` gets in a threshold test. Templates can use it to run a file by itself.

    Episodes are for training until one begins with `reset(start_evaluation=True)`. After `evaluate_for` more, `step`
    prints their mean return and ends the program. A mean is also printed after every `report_each` episodes.
    """

    def __init__(self, env: Env, seed: int | None = None, *, evaluate_for: int = 100, report_each: int = 10) -> None:
        super().__init__(env)
        self._evaluate_for = evaluate_for
        self._report_each = report_each
        self._episode_returns: list[float] = []
        self._episode_return = 0.0
        self._episode_running = False
        self._evaluating_from: int | None = None
        self._logging = True
        self._steps = 0
        self._training_env = self._played_env = env
        self._step = env.step
        self._open_evaluation: Callable[[EvaluationEnv], Env] | None = None
        self.seed(seed)

    @classmethod
    def around(cls, env: Env, seed: int, evaluate_for: int) -> "EvaluationEnv":
        """How the grader makes one. A subclass with other arguments overrides this."""
        return cls(env, seed, evaluate_for=evaluate_for, report_each=0)

    @property
    def episode(self) -> int:
        """How many episodes have ended, not counting those begun with `logging=False`."""
        return len(self._episode_returns)

    def seed(self, seed: int | None = None) -> None:
        gymnasium.Env.reset(self._training_env.unwrapped, seed=seed)
        self.action_space.seed(seed)
        self.observation_space.seed(seed)

    def reset(
        self,
        start_evaluation: bool = False,
        *,
        logging: bool = True,
        seed: int | None = None,
        options: dict[str, Any] | None = None,
    ) -> Any:
        if seed is not None:
            raise RuntimeError("This environment is already seeded. Call env.reset() without a seed.")
        options = options or {}
        if self._evaluating_from is not None:
            if self._episode_running:
                raise RuntimeError("During evaluation, an episode must be played to its end before the next reset.")
        elif start_evaluation or options.get("start_evaluation"):
            self._evaluating_from = self.episode
            if self._open_evaluation:
                self._played_env = self._open_evaluation(self)
                self._step = self._played_env.step
        evaluating = self._evaluating_from is not None
        self._logging = evaluating or (logging and options.get("logging", True))
        self._episode_running = True
        self._episode_return = 0.0
        passed_on = {key: value for key, value in options.items() if key not in _OWN_OPTIONS}
        if passed_on and not evaluating:  # the start of an evaluation episode is not the student's choice
            return self._played_env.reset(options=passed_on)
        return self._played_env.reset()

    def step(self, action: Any) -> Any:
        if not self._episode_running:
            raise RuntimeError("The episode is over, or has not begun. Call env.reset() before env.step().")
        outcome: Any = self._step(action)
        self._steps += 1
        self._episode_return += outcome[1]
        if outcome[2] or outcome[3]:
            self._end_episode()
        return outcome

    def render(self, *args: Any, **kwargs: Any) -> None:
        """Nobody watches during grading."""

    def _end_episode(self) -> None:
        self._episode_running = False
        if not self._logging:
            return
        self._episode_returns.append(self._episode_return)
        over = self._evaluating_from is not None and self.episode >= self._evaluating_from + self._evaluate_for
        if over or (self._report_each and self.episode % self._report_each == 0):
            recent = self._episode_returns[-self._evaluate_for :]
            mean, deviation = np.mean(recent), np.std(recent)
            stage = "Evaluation" if over else f"Episode {self.episode}"
            print(f"{stage}: the last {len(recent)} episodes have a mean return of {mean:.2f} ±{deviation:.2f}")
        if over:
            raise SystemExit(0)


def train_and_evaluate(
    program: Any,
    flags: dict[str, Any],
    source: Callable[[], Env] | tuple[int, int],
    seed: int,
    episodes: int,
    env_module: str,
) -> None:
    """Calls the student's `main`. The judge hosts the evaluation.

    `source` makes an environment to train on here, at full speed. If it is the numbers of states and actions instead,
    the judge hosts the training too. `env_module` defines the `EvaluationEnv` to use.
    """
    env_class = importlib.import_module(env_module).EvaluationEnv
    training: Any = source() if callable(source) else HostedEnv(program.ask, Discrete(source[0]), source[1])
    env = env_class.around(training, seed, episodes)

    def open_evaluation(trained: EvaluationEnv) -> Env:
        program.ask(["evaluate", trained._steps, trained._episode_returns[:_MAX_REPORTED_EPISODES]])
        return HostedEnv(program.ask, training.observation_space, int(training.action_space.n))

    env._open_evaluation = open_evaluation
    program.main(flags, env)

"""The course's evaluation protocol: train freely, then start an evaluation that ends the program."""

from collections.abc import Callable
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from grader.course.old_gym import four_values
from grader.environments.discretised import DiscretisedEnv
from grader.environments.forwarding import forward_attributes
from grader.sandbox.worker.hosted import HostedEnv

Env = gymnasium.Env[Any, Any]

_MAX_REPORTED_EPISODES = 100_000


class EvaluationEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The private names are the course's, because students' files read them."""

    def __init__(
        self, env: Env, seed: int | None = None, render_each: int = 0, evaluate_for: int = 100, report_each: int = 10
    ) -> None:
        super().__init__(env)
        self.seed(seed)
        self._render_each = render_each
        self._evaluate_for = evaluate_for
        self._report_each = report_each
        self._episode_returns: list[float] = []
        self._episode_return = 0.0
        self._episode_running = False
        self._evaluating_from: int | None = None
        self._logging = True
        self._steps = 0
        self._episodes = env
        self._step = env.step
        self._evaluation_env: Callable[[], Env] = lambda: env

    @property
    def episode(self) -> int:
        return len(self._episode_returns)

    @property
    def unwrapped(self) -> Env:
        inner = self.env.unwrapped
        return inner.env if isinstance(inner, DiscretisedEnv) else inner

    def seed(self, seed: int | None = None) -> None:
        gymnasium.Env.reset(self.env.unwrapped, seed=seed)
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
            self._episodes = self._evaluation_env()
            self._step = self._episodes.step
        self._logging = self._evaluating_from is not None or (logging and options.get("logging", True))
        self._episode_running = True
        self._episode_return = 0.0
        return self._episodes.reset()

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
            stage = "Evaluation" if over else f"Episode {self.episode}"
            print(f"{stage}: the last {len(recent)} episodes have a mean return of {sum(recent) / len(recent):.2f}")
        if over:
            raise SystemExit(0)


class OldEvaluationEnv(EvaluationEnv):
    """Up to 2021, `reset` gave the state alone and `step` gave four values."""

    def reset(self, *args: Any, **kwargs: Any) -> Any:
        return super().reset(*args, **kwargs)[0]

    def step(self, action: Any) -> Any:
        return four_values(*EvaluationEnv.step(self, action))


def train_and_evaluate(
    program: Any,
    flags: dict[str, Any],
    source: Callable[[], Env] | tuple[int, int],
    seed: int,
    episodes: int,
    old_gym: bool,
) -> None:
    """Calls the student's `main`. The judge hosts the evaluation.

    `source` makes an environment to train on here, at full speed. If it is the numbers of states and actions instead,
    the judge hosts the training too.
    """
    forward_attributes()
    training: Any = source() if callable(source) else HostedEnv(program.ask, Discrete(source[0]), source[1])
    env = (OldEvaluationEnv if old_gym else EvaluationEnv)(training, seed, evaluate_for=episodes, report_each=0)

    def hosted() -> Env:
        program.ask(["evaluate", env._steps, env._episode_returns[:_MAX_REPORTED_EPISODES]])
        return HostedEnv(program.ask, training.observation_space, int(training.action_space.n))

    env._evaluation_env = hosted
    program.main(flags, env)

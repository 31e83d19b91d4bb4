"""The student's end of a threshold test: train freely, then start an evaluation that ends the program."""

import copy
import importlib
from collections.abc import Callable
from typing import Any, Self

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from msgspec import Struct

from grader.sandbox.worker.actions import checked_action
from grader.sandbox.worker.hosted import NO_EPISODE, STEP, HostedEnv, Line
from grader.sandbox.worker.stale_reads import report_reads
from grader.sandbox.worker.vectors import run_vectors_in_process

Env = gymnasium.Env[Any, Any]

# Questions, besides those of a `HostedEnv`.
TRAINED, EVALUATE, PLAYED, ON_A_COPY, NOT_MADE = "trained", "evaluate", "played", "on a copy", "not made"
READ = "read"
_EPISODES_PER_REPORT = 100  # so that a run which is stopped has a training curve too
_ACTIONS_PER_REPORT = 1000
_OWN_OPTIONS = ("start_evaluation", "logging")
_OF_EVERY_ENV = ("action_space", "observation_space", "spec", "_np_random", "_np_random_seed")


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
        self._judge: _Judge | None = None
        self._is_copy = False
        self.seed(seed)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A copy is for practice, and never plays the judge's episodes unless `_end_episode` lets it."""
        state = vars(self) | {"_played_env": self._training_env, "_step": self._training_env.step}
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(state, memo))
        twin._is_copy, twin._evaluating_from = True, None
        return twin

    @classmethod
    def around(cls, env: Env, seed: int, evaluate_for: int) -> "EvaluationEnv":
        """How the grader makes one. A subclass with other arguments overrides this."""
        return cls(env, seed, evaluate_for=evaluate_for, report_each=0)

    @property
    def episode(self) -> int:
        """How many episodes have ended, not counting those begun with `logging=False`."""
        return len(self._episode_returns)

    @property
    def spec(self) -> EnvSpec | None:  # type: ignore[override]
        """Without this wrapper, so that `gymnasium.make(env.spec)` gives another environment to train on."""
        return self._training_env.spec or (self._judge.spec_of_unregistered() if self._judge else None)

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
        if seed is not None and not self._judge:  # as the course's wrapper does. But it is no reason to lose points
            raise RuntimeError("This environment is already seeded. Call env.reset() without a seed.")
        options = options or {}
        if self._evaluating_from is not None:
            if self._episode_running:
                raise RuntimeError("During evaluation, an episode must be played to its end before the next reset.")
        elif start_evaluation or options.get("start_evaluation"):
            self._start_evaluation()
        evaluating = self._evaluating_from is not None
        self._logging = evaluating or (logging and options.get("logging", True))
        self._episode_running = True
        self._episode_return = 0.0
        passed_on = {key: value for key, value in options.items() if key not in _OWN_OPTIONS}
        if (passed_on or seed is not None) and not evaluating:  # the judge chooses how an evaluation episode starts
            return self._played_env.reset(seed=seed, options=passed_on or None)
        return self._played_env.reset()

    def step(self, action: Any) -> Any:
        if not self._episode_running:
            raise RuntimeError(NO_EPISODE)
        outcome: Any = self._step(action)
        self._steps += 1
        self._episode_return += outcome[1]
        if outcome[2] or outcome[3]:
            self._end_episode()
        return outcome

    def render(self, *args: Any, **kwargs: Any) -> None:
        """Nobody watches during grading."""

    def _start_evaluation(self) -> None:
        self._report_training()
        self._evaluating_from = self.episode
        if self._judge and not self._is_copy:
            self._played_env = self._judge.open_evaluation(self._training_env)
            self._step = self._played_env.step

    def _report_training(self) -> None:
        if self._judge and self._evaluating_from is None and not self._is_copy:
            self._judge.report_training(self._steps, self._episode_returns)

    def _end_episode(self) -> None:
        self._episode_running = False
        if not self._logging:
            return
        self._episode_returns.append(self._episode_return)
        if self.episode % _EPISODES_PER_REPORT == 0:
            self._report_training()
        over = self._evaluating_from is not None and self.episode >= self._evaluating_from + self._evaluate_for
        if over or (self._report_each and self.episode % self._report_each == 0):
            recent = self._episode_returns[-self._evaluate_for :]
            mean, deviation = np.mean(recent), np.std(recent)
            stage = "Evaluation" if over else f"Episode {self.episode}"
            print(f"{stage}: the last {len(recent)} episodes have a mean return of {mean:.2f} ±{deviation:.2f}")
        if over and self._judge and self._is_copy:
            # At home the program would end here, so this copy is meant for the final evaluation. Now that begins.
            self._is_copy = False
            self._judge.report_evaluation_on_a_copy()
            self._start_evaluation()
        elif over:
            raise SystemExit(0)


class Plan(Struct, frozen=True):
    """What the judge tells the student's process about a threshold test."""

    flags: dict[str, Any]
    make_env: Callable[[], Env] | None  # for training here, at full speed. Without it the judge hosts the training too
    observation_space: gymnasium.Space[Any]
    action_space: gymnasium.Space[Any]
    seed: int
    episodes: int
    revealed: tuple[str, ...]  # attributes whose values come with each reply during the evaluation
    deterministic: bool  # those values and the actions decide an episode
    env_module: str  # defines the `EvaluationEnv` to use
    registration: EnvSpec | None  # of the environment. What an assignment registers is unknown in this process


class _PlayedHere(HostedEnv):
    """Spares a question on every step: the judge sets each episode's start, and plays the actions again afterwards.

    The student could work out every step from the revealed start anyway, so nothing more is given away.
    """

    def __init__(self, line: Line, plan: Plan, env: Env, training: Env) -> None:
        super().__init__(line.ask, plan.observation_space, plan.action_space)
        self._env = env
        self._core = env.unwrapped
        self._shown_in = training.unwrapped
        self._revealed = plan.revealed
        self._played: list[Any] = []

    def reset(self, **kwargs: Any) -> Any:
        reply, values = self._ask({})
        self._env.reset()
        for name, value in zip(self._revealed, values, strict=True):
            setattr(self._core, name, value)
            setattr(self._shown_in, name, copy.deepcopy(value))
        return reply

    def step(self, action: Any) -> Any:
        action = checked_action(action, self._numbered) if self._numbered else self._member(action)
        self._played.append(action if self._numbered else [STEP, copy.deepcopy(action)])
        outcome = self._env.step(action)
        for name in self._revealed:
            setattr(self._shown_in, name, copy.copy(getattr(self._core, name)))
        over = bool(outcome[2] or outcome[3])
        if over or len(self._played) == _ACTIONS_PER_REPORT:
            self._ask([PLAYED, self._played, over])
            self._played = []
        return outcome


class _Judge:
    """All that an `EvaluationEnv` asks of the judge."""

    def __init__(self, line: Line, plan: Plan) -> None:
        self._line = line
        self._plan = plan
        self._reported = 0

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Judge":
        return self

    def report_training(self, steps: int, returns: list[float]) -> None:
        start, self._reported = self._reported, len(returns)
        self._line.ask([TRAINED, steps, [float(each) for each in returns[start:]]])

    def report_evaluation_on_a_copy(self) -> None:
        self._line.ask([ON_A_COPY])

    def spec_of_unregistered(self) -> EnvSpec | None:
        make_env = self._plan.make_env
        return EnvSpec("Training-v0", lambda **ignored: make_env(), disable_env_checker=True) if make_env else None

    def open_evaluation(self, training: Env) -> Env:
        self._line.ask([EVALUATE])
        if self._plan.deterministic and self._plan.make_env:
            return _PlayedHere(self._line, self._plan, self._plan.make_env(), training)
        core, revealed = training.unwrapped, self._plan.revealed
        if self._plan.make_env:
            report_reads(
                core, vars(core).keys() - {*revealed, *_OF_EVERY_ENV}, lambda name: self._line.ask([READ, name])
            )

        def ask(question: Any) -> Any:
            reply, values = self._line.ask(question)
            for name, value in zip(revealed, values, strict=True):
                setattr(core, name, value)
            return reply

        return HostedEnv(ask if revealed else self._line.ask, self._plan.observation_space, self._plan.action_space)


def read_flags(program: Any, flags: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """The values that the student's parser gives to those of `names` that it has."""
    arguments = vars(program.arguments(flags))
    return {name: arguments[name] for name in names if name in arguments}


def _training_env(line: Line, plan: Plan) -> Env:
    if not plan.make_env:
        return HostedEnv(line.ask, plan.observation_space, plan.action_space)
    if plan.registration:
        gymnasium.registry[plan.registration.id] = plan.registration
    try:
        return plan.make_env()
    except Exception as error:  # the assignment's code raised it, so it is no crash of the student's
        line.ask([NOT_MADE, f"{type(error).__name__}: {error}"])
        raise


def train_and_evaluate(program: Any, plan: Plan) -> None:
    """Calls the student's `main`."""
    run_vectors_in_process()
    env_class = importlib.import_module(plan.env_module).EvaluationEnv
    with Line(program.ask) as line:
        env = env_class.around(_training_env(line, plan), plan.seed, plan.episodes)
        env._judge = _Judge(line, plan)
        program.main(plan.flags, env)
        env._report_training()

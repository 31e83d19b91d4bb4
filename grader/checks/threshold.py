"""Does the mean return reach the bar, on evaluation episodes that the judge hosts?"""

import functools
import math
import pickle
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import gymnasium
import msgspec
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Discrete

from grader.assignment.options import Option
from grader.checks.exhibits import band_of, curve
from grader.checks.host import Host
from grader.checks.test import Test
from grader.checks.training_advice import compare_with_evaluation, explain_training
from grader.errors import CannotGrade, Failure, Wrong
from grader.report import Measurement
from grader.sandbox.wire import BadEvidence
from grader.sandbox.worker.evaluation import (
    EVALUATE,
    NOT_MADE,
    ON_A_COPY,
    PLAYED,
    READ,
    TRAINED,
    Plan,
    read_flags,
    train_and_evaluate,
)
from grader.sandbox.worker.hosted import COPY
from grader.text import one_line
from reference.arrays import Floats

Env = gymnasium.Env[Any, Any]

THRESHOLD = Option("threshold", float, minimum=-1e12, maximum=1e12)
EVALUATION_EPISODES = Option("evaluation_episodes", int, default=100, minimum=1)
PRETRAINED = Option("pretrained", bool, default=True)

RECORDED_BLOCK = 25  # episodes
_SMOOTHING = 50  # episodes
_MAX_TRAINING_RETURNS = 2_000_000
_LARGEST_RETURN = 1e12
_STEPS_TO_SEE_A_CHANGE = 200
_EVALUATED_A_COPY = (
    "The code played its whole evaluation on a copy of `env`, where episodes are not graded. "
    "Play it on `env` itself, or keep playing until the environment ends the program."
)


def reach_threshold(
    test: Test,
    make_env: Callable[..., Env],
    reference: Callable[[], Floats] | None = None,
    *,
    flags: Mapping[str, Any] | None = None,
    student_flags: Mapping[str, Sequence[Any]] | None = None,
    reveal: Sequence[str] = (),
    deterministic: bool = False,
) -> None:
    """Lets `main(env, args)` train, and raises `Wrong` if the mean return of its evaluation is below the bar.

    The assignment's [options] give `threshold`, `evaluation_episodes` (100) and `pretrained` (true).

    - `make_env` makes a Gymnasium environment. It also runs in the student's process, unless `pretrained` is false.
    - `reference` gives the training returns of correct learners, (runs, episodes), for a band behind the curve.
    - `flags` are passed to `main`, besides `seed`, `recodex` and `render_each`.
    - `student_flags` names flags that the student chooses, each with the values allowed, such as
      `{"tiles": range(1, 65)}`. `make_env` gets those that the student's parser has, as keywords.
    - `reveal` names attributes of `env.unwrapped`, such as `state`, that stay up to date during the evaluation.
    - `deterministic` promises that those attributes and the actions alone decide an episode. The evaluation is then
      several times faster.
    """
    if not callable(make_env):
        raise CannotGrade("reach_threshold needs a function that makes the environment: lambda: gymnasium.make(...).")
    if deterministic and not reveal:
        raise CannotGrade("deterministic=True needs `reveal`, to name the attributes that hold the state.")
    bar, episodes, pretrained = THRESHOLD.of(test), EVALUATION_EPISODES.of(test), PRETRAINED.of(test)
    labels, evaluation_seed = test.seed(128), test.seed(128)
    training_seed = None if pretrained else test.seed(128)
    all_flags = {"seed": test.seed(), "render_each": 0, **(flags or {})}
    make_chosen = functools.partial(make_env, **_chosen_flags(test, all_flags, student_flags or {}))

    def new_host(seed: int) -> Host:
        return Host(make_chosen() if pretrained else Relabelled(make_chosen(), labels), seed, records_steps=False)

    evaluation = new_host(evaluation_seed)
    revealed = tuple(reveal) if pretrained else ()  # they would undo the renumbering
    run = _Run(test, evaluation, None if training_seed is None else new_host(training_seed), episodes, revealed)
    seed, spaces = test.seed(), evaluation.spaces_for_student(test.seed())
    local_env = make_chosen if pretrained else None
    registration = _registration_of(evaluation.env) if pretrained else None
    plan = Plan(all_flags, local_env, *spaces, seed, episodes, revealed, deterministic, _env_module(test), registration)
    try:
        returns = run.play(plan)
    except Failure as failure:
        if run.evaluated_a_copy:  # on the student's own machine, the program would have ended there, with a result
            failure.doubt = _EVALUATED_A_COPY
        failure.doubt = failure.doubt or _doubt_about_reads(run.read, make_chosen)
        if not run.evaluating and run.training_returns:
            was_stopped = failure.verdict != "wrong" and not failure.exception_name
            _show_training(test, run, bar, reference, advise=was_stopped)
        raise

    test.measurement = Measurement(float(returns.mean()), bar)
    summary = (
        f"The mean return over {episodes} evaluation episodes is {returns.mean():.2f}; it must be at least {bar:g}."
    )
    if returns.mean() >= bar:
        test.note(summary)
        _show_training(test, run, bar, reference, advise=False)
        return
    _show_training(test, run, bar, reference, advise=True)
    for line in compare_with_evaluation(np.array(run.training_returns), returns, bar):
        test.note(line)
    miss = Wrong(summary if pretrained else f"{summary} States and actions are renumbered, so learn them from `env`.")
    miss.doubt = _doubt_about_reads(run.read, make_chosen)
    raise miss


def recorded_training(path: Path) -> Callable[[], Floats]:
    """A `reference` for `reach_threshold`, from a CSV file: a row for each run, and a column for each 25 episodes."""
    return functools.cache(lambda: np.loadtxt(path, delimiter=",", ndmin=2).repeat(RECORDED_BLOCK, axis=1))


class Relabelled(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Shuffles the numbers of states and actions, so that nothing known beforehand is of use."""

    def __init__(self, env: Env, seed: int) -> None:
        super().__init__(env)
        states, actions = env.observation_space, env.action_space
        if not (isinstance(states, Discrete) and isinstance(actions, Discrete)) or states.start or actions.start:
            raise CannotGrade(
                f"pretrained = false needs Discrete states and actions from 0, not {states} and {actions}."
            )
        rng = np.random.default_rng(seed)
        self._states = list(rng.permutation(states.n))
        self._actions = rng.permutation(actions.n).tolist()

    def reset(self, **kwargs: Any) -> Any:
        return self._states[self.env.reset(**kwargs)[0]], {}

    def step(self, action: Any) -> Any:
        state, reward, terminated, truncated, _ = self.env.step(self._actions[action])
        return self._states[state], reward, terminated, truncated, {}


class _Evaluated(Exception):
    """The last evaluation episode is over, and nothing that the code does from here on matters."""


class _Run:
    """Answers one call of `main`. Only the evaluation's returns are the judge's own knowledge."""

    def __init__(
        self, test: Test, evaluation: Host, training: Host | None, episodes: int, revealed: tuple[str, ...]
    ) -> None:
        self.evaluating = False
        self.evaluated_a_copy = False
        self.read: set[str] = set()  # the attributes of the training environment, during the evaluation
        self.training_steps = 0
        self.training_returns: list[float] = []
        self._student = test.student
        self._evaluation = evaluation
        self._training = training
        self._episodes = episodes
        self._revealed = revealed
        self._core = evaluation.env.unwrapped
        self._returns: list[float] = []
        self._pinning = ExitStack()

    def play(self, plan: Plan) -> Floats:
        """The returns of the evaluation."""
        try:
            with self._pinning:
                if self._training:
                    self._pinning.enter_context(self._student.on_one_core())
                self._student.run(train_and_evaluate, plan, answer=self._answer)
        except _Evaluated:
            return np.array(self._returns)
        raise Wrong(
            f"`main` returned after {len(self._returns)} of the {self._episodes} evaluation episodes. After training, "
            "keep playing episodes that begin with env.reset(start_evaluation=True), on `env` itself and not on a "
            "copy; the environment ends the program."
        )

    def _answer(self, question: Any) -> Any:
        kind = question[0] if type(question) is list and question and type(question[0]) is str else None
        if kind == EVALUATE:
            if not self.evaluating:
                self._pinning.enter_context(self._student.on_one_core())
            self.evaluating = True
        elif kind == ON_A_COPY:
            self.evaluated_a_copy = not self.evaluating
        elif kind == NOT_MADE:
            error = one_line(msgspec.convert(question, tuple[str, str])[1], 300)
            raise CannotGrade(
                f"The environment cannot be made in the student's process, which cannot read the assignment: {error}"
            )
        elif kind == READ:
            if hasattr(self._core, name := msgspec.convert(question, tuple[str, str])[1]):
                self.read.add(name)
        elif kind == TRAINED:
            _, self.training_steps, returns = msgspec.convert(question, tuple[str, int, list[float]])
            if len(self.training_returns) < _MAX_TRAINING_RETURNS:
                self.training_returns += [each for each in returns if math.fabs(each) <= _LARGEST_RETURN]
        elif self.evaluating and kind == PLAYED:
            self._play_again(*msgspec.convert(question, tuple[str, list[Any], bool])[1:])
        elif self.evaluating and kind != COPY:
            reply = self._evaluate(question)
            return (reply, [getattr(self._core, name) for name in self._revealed]) if self._revealed else reply
        elif self._training:
            return self._training.answer(question)
        else:
            raise BadEvidence("a request to the environment is out of turn")
        return None

    def _evaluate(self, question: Any) -> Any:
        host = self._evaluation
        if type(question) is dict and (host.live or question):
            raise BadEvidence("an evaluation episode was abandoned, or its start chosen")
        reply = host.answer(question)
        if host.live is None and reply is not None:
            self._returns.append(host.episode_return)
            if len(self._returns) == self._episodes:
                raise _Evaluated
        return reply

    def _play_again(self, steps: list[Any], ends_episode: bool) -> None:
        all_taken = all(self._evaluate(step) is not None for step in steps)
        if not all_taken or ends_episode != (self._evaluation.live is None):
            raise BadEvidence("an evaluation episode went otherwise in the grader's own environment")


def _doubt_about_reads(names: set[str], make_env: Callable[[], Env]) -> str:
    """At home the code would have seen these attributes change. Here they kept their values from training."""
    if not (names and (stale := _changed_by_play(make_env(), names))):
        return ""
    return (
        f"During the evaluation the code read {', '.join(f'`{name}`' for name in stale)} of `env.unwrapped`, which "
        "is not kept up to date then. Act on what `reset` and `step` return, or let the test `reveal` it."
    )


def _changed_by_play(env: Env, names: set[str]) -> list[str]:
    def pickled(name: str) -> bytes | None:
        try:
            return pickle.dumps(vars(env.unwrapped).get(name))
        except Exception:  # such as a window or a function, which is no state
            return None

    env.action_space.seed(0)
    env.reset(seed=0)
    unchanged = {name: pickled(name) for name in names}
    for number in range(1, _STEPS_TO_SEE_A_CHANGE + 1):
        if any(env.step(env.action_space.sample())[2:4]):
            env.reset(seed=number)
        if number.bit_count() == 1 or number % 25 == 0:  # a table such as `P` is slow to pickle
            unchanged = {name: before for name, before in unchanged.items() if pickled(name) == before}
    return sorted(names - unchanged.keys())


def _chosen_flags(test: Test, flags: dict[str, Any], allowed: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    if not allowed:
        return {}
    theirs = test.student.run(read_flags, flags, list(allowed), returns=dict[str, Any])
    chosen = {}
    for name, values in allowed.items():
        if name not in theirs:
            continue
        value = theirs[name]
        if not isinstance(value, int | float | str | None) or value not in values:
            listed = f"{values[0]}, {values[1]}, ..., {values[-1]}" if len(values) > 8 else ", ".join(map(repr, values))
            raise Wrong(f"Your --{name} is {value!r:.60}. The environment is built with it, and takes {listed}.")
        chosen[name] = values[values.index(value)]  # ours, so that 8.0 becomes 8
    return chosen


def _registration_of(env: Env) -> EnvSpec | None:
    """Only this one, since the registry may also hold the environments of hidden tests."""
    spec = env.unwrapped.spec
    return gymnasium.registry.get(spec.id) if spec else None


def _env_module(test: Test) -> str:
    """A folder of stand-ins may have an evaluation.py, whose `EvaluationEnv` then replaces ours."""
    own = [folder for folder in test.offered.folders if f"{folder}/evaluation.py" in test.offered.support]
    return f"{own[-1]}.evaluation" if own else train_and_evaluate.__module__


def _show_training(test: Test, run: _Run, bar: float, reference: Callable[[], Floats] | None, advise: bool) -> None:
    returns = np.array(run.training_returns)
    if run.training_steps:
        test.note(f"Trained for {'' if run.evaluating else 'at least '}{run.training_steps:,} steps on `env`.")
    elif run.evaluating:
        test.note("No training steps were taken on `env` itself. Those on copies or vector environments are not seen.")
    if returns.size:
        band = band_of(_smooth(reference())) if reference else None
        drawn = curve("Training episode", "Recent mean return", _smooth(returns), band)
        test.curve = msgspec.structs.replace(drawn, bar=bar)
    for line in explain_training(returns, bar) if advise else ():
        test.note(line)


def _smooth(returns: Floats) -> Floats:
    sums = returns.cumsum(axis=-1)
    sums[..., _SMOOTHING:] -= sums[..., :-_SMOOTHING].copy()
    sums /= np.minimum(np.arange(1, returns.shape[-1] + 1), _SMOOTHING)
    return sums

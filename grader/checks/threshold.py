"""Does the mean return reach the bar, on evaluation episodes that the judge hosts?"""

import statistics
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import gymnasium
import msgspec
import numpy as np
from gymnasium.spaces import Discrete

from grader.assignment.options import Option
from grader.checks.exhibits import curve
from grader.checks.hosting import Host
from grader.checks.test import Test
from grader.errors import Wrong
from grader.report import Measurement
from grader.sandbox.wire import BadEvidence
from grader.sandbox.worker.evaluation import train_and_evaluate
from reference.arrays import Floats

Env = gymnasium.Env[Any, Any]

THRESHOLD = Option("threshold", float, minimum=-1e12, maximum=1e12)
EVALUATION_EPISODES = Option("evaluation_episodes", int, default=100, minimum=1)
PRETRAINED = Option("pretrained", bool, default=True)

_Return = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]
_SMOOTHING = 50  # episodes
RECORDED_BLOCK = 25  # episodes


class _Evaluated(Exception):
    """The last evaluation episode is over, and nothing that the code does from here on matters."""


class Relabelled(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Shuffles the numbers of states and actions, so that nothing known beforehand is of use."""

    def __init__(self, env: Env, seed: int) -> None:
        super().__init__(env)
        if not (isinstance(env.observation_space, Discrete) and isinstance(env.action_space, Discrete)):
            raise TypeError("pretrained = false needs Discrete states and actions.")
        rng = np.random.default_rng(seed)
        self._states = list(rng.permutation(env.observation_space.n))
        self._actions = rng.permutation(env.action_space.n).tolist()

    def reset(self, **kwargs: Any) -> Any:
        return self._states[self.env.reset(**kwargs)[0]], {}

    def step(self, action: Any) -> Any:
        state, reward, terminated, truncated, _ = self.env.step(self._actions[action])
        return self._states[state], reward, terminated, truncated, {}


def reach_threshold(test: Test, make_env: Callable[[], Env], reference: Callable[[], Floats] | None = None) -> None:
    """Runs `main(env, args)` under the course's protocol. Raises `Wrong` if the mean return is below the bar.

    It takes `threshold`, `evaluation_episodes` (100) and `pretrained` (true) from the assignment's [options].
    `make_env` also runs in the student's process, where training is fastest, unless pre-trained agents are barred.
    `reference` gives the training returns of correct learners, (runs, episodes), for the report's page.
    """
    bar, episodes = THRESHOLD.of(test), EVALUATION_EPISODES.of(test)
    pretrained, labels = PRETRAINED.of(test), test.seed(128)

    def new_host() -> Host:
        return Host(make_env() if pretrained else Relabelled(make_env(), labels), test.seed(128))

    evaluation, training = new_host(), None if pretrained else new_host()
    evaluating = False

    def answer(question: Any) -> Any:
        nonlocal evaluating
        if evaluating:
            return _evaluate(evaluation, question, episodes)
        if training and type(question) is not list:
            del training.episodes[:-1]  # millions of steps, of no use to the verdict
            return training.answer(question)
        _, steps, returns = msgspec.convert(question, tuple[str, int, list[_Return]])
        test.note(f"Trained for {steps:,} steps.")
        if returns:
            test.draw_curve = lambda: curve(
                "Training episode",
                "Recent mean return",
                _smooth(np.array(returns)),
                _smooth(reference()) if reference else None,
            )
        pinning.enter_context(test.student.on_one_core())
        evaluating = True
        return None

    flags = {"seed": test.seed(), "render_each": 0}
    spaces = int(getattr(evaluation.env.observation_space, "n", 0)), evaluation.actions
    try:
        with ExitStack() as pinning:
            if training:
                pinning.enter_context(test.student.on_one_core())
            arguments = flags, make_env if pretrained else spaces, test.seed(), episodes, _env_module(test)
            test.student.run(train_and_evaluate, *arguments, answer=answer)
    except _Evaluated:
        test.measurement = Measurement(statistics.fmean(sum(each.rewards) for each in evaluation.episodes), bar)
    else:
        raise Wrong(
            f"`main` returned after {sum(each.over for each in evaluation.episodes)} of the {episodes} evaluation "
            "episodes. After training, keep playing episodes that begin with env.reset(start_evaluation=True); the "
            "environment ends the program."
        )
    mean = test.measurement.value
    summary = f"The mean return over {episodes} evaluation episodes is {mean:.2f}; it must be at least {bar:g}."
    if not mean >= bar:
        raise Wrong(
            summary if pretrained else f"{summary} States and actions are renumbered, so learn them from `env`."
        )
    test.note(summary)


def recorded_training(path: Path) -> Callable[[], Floats]:
    """A `reference` from a CSV file with a row for each run, and the mean return of each `RECORDED_BLOCK` episodes."""
    return lambda: np.loadtxt(path, delimiter=",", ndmin=2).repeat(RECORDED_BLOCK, axis=1)


def _env_module(test: Test) -> str:
    """A folder of stand-ins may have an evaluation.py, whose `EvaluationEnv` then replaces ours."""
    own = [folder for folder in test.offered.folders if f"{folder}/evaluation.py" in test.offered.support]
    return f"{own[-1]}.evaluation" if own else train_and_evaluate.__module__


def _evaluate(host: Host, question: Any, episodes: int) -> Any:
    if type(question) is dict and (host.live or question):
        raise BadEvidence("an evaluation episode was abandoned, or its start chosen")
    reply = host.answer(question)
    if host.live is None and len(host.episodes) == episodes:
        raise _Evaluated
    return reply


def _smooth(returns: Floats) -> Floats:
    sums = returns.cumsum(axis=-1)
    sums[..., _SMOOTHING:] -= sums[..., :-_SMOOTHING].copy()
    sums /= np.minimum(np.arange(1, returns.shape[-1] + 1), _SMOOTHING)
    return sums

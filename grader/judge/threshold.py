"""Does the mean return reach the bar, on evaluation episodes that the judge hosts?"""

import statistics
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import gymnasium
import msgspec

from grader.course.evaluation import train_and_evaluate
from grader.errors import Wrong
from grader.judge.hosting import Host
from grader.judge.test import Test
from grader.wire import BadEvidence

Env = gymnasium.Env[Any, Any]


class _Evaluated(Exception):
    """The last evaluation episode is over, and nothing that the code does from here on matters."""


def reach_threshold(test: Test, make_env: Callable[[], Env], threshold: float, episodes: int = 100) -> None:
    """Runs `main(env, args)` under the course's protocol. Raises `Wrong` if the mean return is below `threshold`.

    `make_env` also runs in the student's process, where training is fastest.
    """
    host = Host(make_env(), test.seed(128))
    evaluating = False

    def answer(question: Any) -> Any:
        nonlocal evaluating
        if not evaluating:
            _, steps, _ = msgspec.convert(question, tuple[str, int, list[float]])
            test.note(f"Trained for {steps:,} steps.")
            pinning.enter_context(test.student.on_one_core())
            evaluating = True
            return None
        if host.live and type(question) is dict:
            raise BadEvidence("an evaluation episode was abandoned")
        reply = host.answer(question)
        if host.live is None and len(host.episodes) == episodes:
            raise _Evaluated
        return reply

    flags = {"seed": test.seed(), "render_each": 0}
    try:
        with ExitStack() as pinning:
            test.student.run(
                train_and_evaluate, flags, make_env, test.seed(), episodes, test.course.old_gym, answer=answer
            )
    except _Evaluated:
        mean = statistics.fmean(sum(episode.rewards) for episode in host.episodes)
        summary = (
            f"The mean return over {episodes} evaluation episodes is {mean:.2f}; it must be at least {threshold:g}."
        )
        if not mean >= threshold:
            raise Wrong(summary) from None
        test.note(summary)
    else:
        finished = sum(episode.over for episode in host.episodes)
        raise Wrong(
            f"`main` returned after {finished} of the {episodes} evaluation episodes. After training, keep playing "
            "episodes that begin with env.reset(start_evaluation=True); the environment ends the program."
        )

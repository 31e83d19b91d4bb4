"""What `main` returns, recomputed from its own trace."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from grader.audit.bandits.audit import audit_bandit
from grader.audit.bandits.exhibits import learning_curve
from grader.audit.bandits.runs import BanditModel, BanditRun
from grader.checks.diagnosis import Mistake, diagnose
from grader.checks.test import Test
from grader.checks.values import close, numbers
from grader.errors import Wrong
from grader.sandbox.student import called_with
from reference.arrays import Floats
from reference.contextual import learnt_by_state

# The estimates, (states, arms), with which a learner, right or mistaken, would have ended a run.
EstimateModel = Callable[[BanditRun], Floats]

_RETURN_MISTAKES: list[Mistake[Callable[[Floats], float]]] = [
    Mistake("returns_the_sum", "You return the sum of the rewards. Divide it by the number of steps.", np.sum),
    Mistake("returns_last_reward", "You return the last reward, not the mean of all.", lambda rewards: rewards[-1]),
    *(
        Mistake("wrong_divisor", "You divide the rewards' sum by the wrong number. Use episode_length.", model)
        for model in (
            lambda rewards: rewards.sum() / (len(rewards) + 1),
            lambda rewards: rewards.sum() / (len(rewards) - 1),
            lambda rewards: rewards.sum() / 1000,
        )
    ),
]


def expect_mean_reward(*runs: BanditRun) -> None:
    """Raises `Wrong` unless each run played all its steps and returned their mean reward."""

    def explains(model: Callable[[Floats], float]) -> bool:
        return all(isinstance(run.returned, float) and close(run.returned, model(run.rewards)) for run in runs)

    for run in runs:
        with called_with(run.flags):
            _expect_all_steps(run)
            returned, mean = numbers(run.returned, (), "The result of `main`"), run.rewards.mean()
            if not close(returned, mean):
                message = f"`main` returned {returned:.5f}, but its mean reward was {mean:.5f}."
                raise Wrong(message, diagnose(_RETURN_MISTAKES, explains))


def learnt(run: BanditRun) -> Floats:
    """The correct `EstimateModel`."""
    return learnt_by_state(run.learner, run.bandit.states, run.states, run.actions, run.rewards)


def expect_estimates(test: Test, runs: Sequence[BanditRun], mistakes: Sequence[Mistake[EstimateModel]]) -> None:
    """Raises `Wrong` unless each run played all its steps and returned the estimates that its rewards lead to."""

    def explains(model: EstimateModel) -> bool:
        with suppress(Wrong):
            return all(close(_estimates(run), model(run)).all() for run in runs)
        return False

    test.draw_curve = lambda: learning_curve(runs[0])
    for number, run in enumerate(runs, start=1):
        with called_with(run.flags):
            _expect_all_steps(run)
            returned, expected = _estimates(run), learnt(run)
            if not (agree := close(returned, expected)).all():
                state, arm = np.argwhere(~agree)[0]
                pulls = np.count_nonzero((run.states == state) & (run.actions == arm))
                where = f"arm {arm}" + (f" in state {state}" if run.bandit.states > 1 else "")
                raise Wrong(
                    f"Call {number}: `main` returned {returned[state, arm]:.5f} for {where}, but after its {pulls} "
                    f"pull{'' if pulls == 1 else 's'} the estimate should be {expected[state, arm]:.5f}.",
                    diagnose(mistakes, explains),
                )


def audit_given_estimates(
    test: Test,
    runs: Sequence[BanditRun],
    choice_mistakes: Sequence[Mistake[BanditModel]],
    estimate_mistakes: Sequence[Mistake[EstimateModel]],
) -> None:
    """Audits the choices. If they fail and the returned estimates are wrong too, it reports those as the cause."""
    try:
        audit_bandit(test, runs, choice_mistakes)
    except Wrong:
        expect_estimates(test, runs, estimate_mistakes)
        raise


def _expect_all_steps(run: BanditRun) -> None:
    if len(run.actions) != run.bandit.steps:
        raise Wrong(f"`main` played {len(run.actions)} steps instead of {run.bandit.steps}.")


def _estimates(run: BanditRun) -> Floats:
    states, arms = run.bandit.states, run.bandit.arms
    return numbers(run.returned, (states, arms) if states > 1 else (arms,), "The result of `main`").reshape(-1, arms)

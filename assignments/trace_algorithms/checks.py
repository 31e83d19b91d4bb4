"""Each test sets the flags so that one skill decides it."""

from functools import partial
from itertools import product
from typing import Any

from _taxi.playing import (
    CHOICE_MISTAKES,
    FIRST_OF_EQUALS,
    POLICY_ONCE_A_STEP,
    first_clear,
    play,
    rounding_may_tip,
    usual_flags,
)
from grader.api import EpisodicAudit, EpisodicRun, Test, check
from reference.lambda_returns import TruncatedLambdaReturn
from reference.mistakes.lambda_returns import lambda_return_mistakes

VALUE_MISTAKES = lambda_return_mistakes()


def new_learner(test: Test, run: EpisodicRun) -> TruncatedLambdaReturn:
    flags = run.flags
    return TruncatedLambdaReturn(
        run.env.P,
        step_size=flags["alpha"],
        gamma=flags["gamma"],
        epsilon=flags["epsilon"],
        n=flags["n"],
        trace_lambda=1.0 if flags["trace_lambda"] is None else flags["trace_lambda"],
        target_epsilon=flags["epsilon"] / 3 if flags["off_policy"] else None,
        clip=flags["vtrace_clip"],
        cut_is_end=True,
        policy_once_a_step=POLICY_ONCE_A_STEP.of(test),
    )


def audit(test: Test, **settings: Any) -> EpisodicAudit:
    return EpisodicAudit(
        partial(new_learner, test), VALUE_MISTAKES, CHOICE_MISTAKES, symbol="V", draws_curve=False, **settings
    )


def is_unclear(test: Test, run: EpisodicRun) -> bool:
    """A near tie matters only in a ratio."""
    if not run.flags["off_policy"]:
        return False
    learner, model = new_learner(test, run), run.env.P
    return rounding_may_tip(
        learner, run, learner.look_ahead, lambda state, action, other: model[state][action] == model[state][other]
    )


def play_once(test: Test, episodes: int, ring: bool = False, stages: int = 6, **flags: Any) -> EpisodicRun:
    flags = usual_flags(test, episodes) | {"trace_lambda": None, "vtrace_clip": None} | flags
    return play(test, flags, stages=stages, lanes=2, ring=ring, twins=True)


def runs(test: Test, episodes: int = 10, **settings: Any) -> list[EpisodicRun]:
    return first_clear(partial(play_once, test, episodes, **settings), partial(is_unclear, test))


@check
def one_step(test: Test) -> None:
    """One-step updates."""
    audit(test).values(test, *runs(test, 1), *runs(test))


@check
def n_steps(test: Test) -> None:
    """Updates over n steps."""
    audit(test).values(test, *runs(test, n=2), *runs(test, n=5))


@check
def trace_lambda(test: Test) -> None:
    """Weights later errors by lambda, also when it is 0 or 1."""
    settings = [(4, 0.63), (2, 0.27), (1, 0.41), (3, 0), (3, 1)]
    played = [run for n, value in settings for run in runs(test, 5, n=n, trace_lambda=value)]
    audit(test).values(test, *played)


@check
def off_policy(test: Test) -> None:
    """Weights each error by the ratios up to its step."""
    played = [run for n in (1, 2, 5) for run in runs(test, n=n, off_policy=True)]
    # Many updates are left when these episodes end, and each can change the policy for the next.
    played += runs(test, n=14, epsilon=0.8, off_policy=True) + runs(test, n=9, epsilon=0.7, off_policy=True)
    audit(test).values(test, *played)


@check
def vtrace(test: Test) -> None:
    """Clips each ratio."""
    settings = [(1, 1), (4, 1), (3, 0.73), (4, 1.13), (3, 2.5)]
    played = [run for n, clip in settings for run in runs(test, n=n, off_policy=True, vtrace_clip=clip)]
    audit(test).values(test, *played)


@check
def episode_ends(test: Test) -> None:
    """Makes the last updates of an episode that is cut, or is shorter than n."""
    played = runs(test, 1, ring=True) + runs(test, 2, ring=True, n=3) + runs(test, 6, n=9) + runs(test, 4, n=60)
    audit(test).values(test, *played)


@check
def exploration(test: Test) -> None:
    """Takes the first best action, or any action at the rate epsilon."""
    # On a ring of one stage, every update bears on the next choice.
    played = [play_once(test, 1, ring=True, stages=stages, epsilon=0, gamma=0.973) for stages in (1, 1, 6)]
    played.append(play_once(test, 170, epsilon=0.63))
    audit(test, readings=[FIRST_OF_EQUALS]).choices(test, *played)


@check
def combinations(test: Test) -> None:
    """Combines lambda, clipping and off-policy learning, also at the boundaries of alpha, gamma and epsilon."""
    played = []
    for off, trace, clip in product((False, True), (None, 0, 0.57, 1), (None, 0.81, 1.17)):
        played += runs(test, 3, n=3, off_policy=off, trace_lambda=trace, vtrace_clip=clip)
    corners = [{"epsilon": 0}, {"epsilon": 1, "alpha": 1}, {"gamma": 0}, {"gamma": 1}]
    for off, corner in product((False, True), corners):
        played += runs(test, 4, n=2, off_policy=off, trace_lambda=0.77, vtrace_clip=1.09, **corner)
    audit(test).everything(test, *played)


@check
def other_settings(test: Test) -> None:
    """Works with settings that the public tests do not use."""
    rng, played = test.rng, []

    def anywhere(*bounds: float) -> float:
        return float(rng.choice([*bounds, *rng.uniform(0.01, 0.99, 3).round(3)]))

    for off, has_lambda, has_clip in product((False, True), repeat=3):
        method = {
            "off_policy": off,
            "trace_lambda": anywhere(0, 1) if has_lambda else None,
            "vtrace_clip": 2 * anywhere(0.5) if has_clip else None,
        }
        for n in (1, int(rng.integers(2, 13))):
            rates = {"alpha": anywhere(1), "gamma": anywhere(0, 1), "epsilon": anywhere(0, 1)}
            played += runs(test, int(rng.integers(3, 8)), n=n, **method, **rates)
        if has_clip == off:
            played += runs(test, 1, ring=True, n=2, **method)
    # Long enough to show a behaviour policy that follows the target policy, or that explores less as time goes on.
    played += runs(test, 35, off_policy=True, epsilon=0.81)
    audit(test).everything(test, *played)

"""No test of prediction runs the code for control, or the other way round, so each half earns its own points."""

from dataclasses import replace
from typing import Any

from game import Blackjack
from policy_checks import CHOICE_MISTAKES, expect_exploring_starts, expect_sticking_from

from grader.api import EpisodicAudit, EpisodicRun, Mistake, Test, check, expect_episodes, play_episodes
from reference.blackjack import STATES
from reference.mistakes.returns import control_mistakes, prediction_mistakes
from reference.monte_carlo import ExploringStarts, MonteCarloPrediction


def distinct(mistakes: list[Mistake[Any]]) -> list[Mistake[Any]]:
    """With a reward on the last step alone, these two give the same values as others, and none would be named."""
    return [each for each in mistakes if each.name not in ("returns_summed_forwards", "one_return_for_all_steps")]


def play(test: Test, mode: str, episodes: int, gamma: float = 1, stick_at: int = 20) -> EpisodicRun:
    run = play_episodes(test, Blackjack(), {"mode": mode, "episodes": episodes, "gamma": gamma, "stick_at": stick_at})
    if mode != "control":
        return run
    # The first action is an exploring start, which `exploring_starts` judges.
    starts = run.trace.step_numbers == 0
    return replace(run, unjudged=starts, again=None, shorter=lambda episodes: play(test, mode, episodes, gamma))


def predictor(run: EpisodicRun) -> MonteCarloPrediction:
    return MonteCarloPrediction(STATES, run.flags["gamma"])


def controller(run: EpisodicRun) -> ExploringStarts:
    return ExploringStarts(STATES, 2, run.flags["gamma"])


PREDICTION = EpisodicAudit(
    predictor,
    distinct(prediction_mistakes()),
    confirm_values=lambda test, mistake, failed: [play(test, "prediction", 60, gamma=0.713)],
    symbol="V",
)
CONTROL = EpisodicAudit(
    controller,
    distinct(control_mistakes()),
    CHOICE_MISTAKES,
    confirm_values=lambda test, mistake, failed: [play(test, "control", 100, gamma=0.713)],
)


@check
def state_values(test: Test) -> None:
    """Prediction: averages the returns of each state."""
    PREDICTION.values(test, play(test, "prediction", 100))


@check
def discounted_state_values(test: Test) -> None:
    """Prediction: discounts returns by gamma."""
    PREDICTION.values(test, play(test, "prediction", 30, gamma=0.63))


@check
def fixed_policy(test: Test) -> None:
    """Prediction: plays `episodes` games, and sticks from the sum `stick_at`."""
    for stick_at in (20, 14):
        run = play(test, "prediction", 70, stick_at=stick_at)
        expect_episodes(run)
        expect_sticking_from(stick_at, run)


@check
def action_values(test: Test) -> None:
    """Control: averages the returns of each state and action."""
    CONTROL.values(test, play(test, "control", 160))


@check
def discounted_action_values(test: Test) -> None:
    """Control: discounts returns by gamma."""
    CONTROL.values(test, play(test, "control", 70, gamma=0.63))


@check
def exploring_starts(test: Test) -> None:
    """Control: plays `episodes` games, each from a random state and action."""
    run = play(test, "control", 400)
    expect_episodes(run)
    expect_exploring_starts(test, run, CONTROL)


@check
def greedy_actions(test: Test) -> None:
    """Control: acts greedily after the first step."""
    CONTROL.choices(test, play(test, "control", 600))


@check
def other_prediction(test: Test) -> None:
    """Prediction: works with settings that the public tests do not use."""
    stick_at, gamma = int(test.rng.integers(13, 22)), round(test.rng.uniform(0.3, 0.97), 3)
    run = play(test, "prediction", int(test.rng.integers(50, 80)), gamma, stick_at)
    expect_episodes(run)
    expect_sticking_from(stick_at, run)
    PREDICTION.values(test, run)


@check
def other_control(test: Test) -> None:
    """Control: works with settings that the public tests do not use."""
    CONTROL.everything(
        test, play(test, "control", int(test.rng.integers(90, 130)), round(test.rng.uniform(0.3, 0.97), 3))
    )

"""`argmax` and each agent have tests of their own. An agent's estimates are read, so short runs settle them."""

from dataclasses import replace
from typing import Any

import numpy as np

from grader.api import (
    AgentMethods,
    Call,
    Change,
    EpisodicAudit,
    EpisodicRun,
    Mistake,
    Test,
    Wrong,
    check,
    expect_law,
    odd_value,
    play_bandit_agent,
    show,
)
from reference.bandits import BanditLearner
from reference.behaviour import EpsilonGreedy
from reference.mistakes.averaging import average_mistakes, step_size_mistakes
from reference.mistakes.choosing import exploration_mistakes, greedy_mistakes
from reference.mistakes.words import ARM_CHOICES, ARM_ESTIMATES

ARMS = 10  # always, since the base class counts ten
GREEDY, AVERAGING, CONSTANT = "GreedyAgent", "EpsilonGreedyAgent", "EpsilonGreedyAgentConstantStepsize"


def make(agent_class: Any, settings: dict[str, Any]) -> Any:
    agent = agent_class()
    agent.agent_init(settings)
    return agent


METHODS = AgentMethods(
    make=make,
    start=lambda agent, state: agent.agent_start(state),
    learn=lambda agent, step: agent.agent_step(step.reward, step.next_state),
    table=lambda agent: agent.q_values,
)


CHOOSES_BEFORE_UPDATE = Mistake(
    "chooses_before_update",
    "Your choices point to estimates that lack the latest reward. Update first, and then choose.",
    Change(learner=(lambda learner, run: setattr(learner, "chooses_early", True),)),
)


def audit_of(name: str) -> EpisodicAudit:
    def learner(run: EpisodicRun) -> BanditLearner:
        behaviour = EpsilonGreedy(0.0 if name == GREEDY else run.flags["epsilon"])
        step_size = run.flags["step_size"] if name == CONSTANT else 0.0
        return BanditLearner(ARMS, behaviour, step_size, run.flags["initial_value"])

    estimates, choices = replace(ARM_ESTIMATES, prefix="self."), replace(ARM_CHOICES, prefix="self.")
    in_alpha = step_size_mistakes(estimates) if name == CONSTANT else average_mistakes(estimates)
    value_mistakes = [replace(each, text=each.text.replace("alpha", "step_size")) for each in in_alpha]
    choice_mistakes = [CHOOSES_BEFORE_UPDATE, *greedy_mistakes(choices)]
    if name != GREEDY:
        choice_mistakes += exploration_mistakes(choices)
    return EpisodicAudit(learner, value_mistakes, choice_mistakes, symbol="q_values")


AUDITS = {name: audit_of(name) for name in (GREEDY, AVERAGING, CONSTANT)}


def play(
    test: Test, name: str, steps: int, epsilon: float, initial: float = 0.0, step_size: float = 0.0, mean: float = 0.0
) -> EpisodicRun:
    def draw_rewards(steps: int) -> Any:
        # Close arms whose rewards keep falling take the lead in turn, so each is both explored and exploited.
        arms = test.rng.normal(mean, 0.1, ARMS)
        return arms + test.rng.normal(0, 0.3, (steps, ARMS)) - np.linspace(0, 1.5, steps)[:, None]

    step_size = step_size or odd_value(test, 0.15, 0.45)
    settings = {"num_actions": ARMS, "epsilon": epsilon, "step_size": step_size, "initial_value": initial}
    return without_first_choice(play_bandit_agent(test, name, METHODS, draw_rewards, settings, steps))


def without_first_choice(run: EpisodicRun) -> EpisodicRun:
    """The base class makes that one."""
    again = run.again
    assert again
    return replace(run, unjudged=run.clock == 0, again=lambda steps: without_first_choice(again(steps)))


def call_repeatedly(program: Any, values: Any) -> Any:
    return [program.attribute("argmax")(values) for _ in range(5)], values


@check
def argmax_best(test: Test) -> None:
    """argmax finds the highest value."""
    lists: list[Any] = [[0, 0, 1, 0], [-3.0, -1.5, -2.0], [7], [0.5, 0.4995, 0.5005, 0.3], [2, 2, 1, 5], [9, 1, 1]]
    arrays = [test.rng.permutation(size) / 4 + lowest for lowest in (-40, -1, 9) for size in (2, 10, 23)]
    for values in [*lists, *arrays, np.arange(30.0)]:
        with Call("argmax", values).shown_on_failure(test):
            found, left = test.student.run(call_repeatedly, values, returns=tuple[list[Any], Any])
            if wrong := [each for each in found if type(each) is not int or each != np.argmax(values)]:
                raise Wrong(f"The result is {show(wrong[0])}, but the highest value has the index {np.argmax(values)}.")
            if show(left) != show(values):
                raise Wrong("`argmax` changed the values that it was given.")


@check
def argmax_ties(test: Test) -> None:
    """argmax breaks ties uniformly at random."""
    cases: list[Any] = [[1, 0, 1, 1], np.array([-2.0, -2.0, -0.5, -1.0, -0.5]), np.zeros(ARMS)]
    for values in cases:
        best = np.flatnonzero(values == np.max(values)).tolist()
        expect_law(test, Call("argmax", values), dict.fromkeys(best, 1 / len(best)), samples=300)


def mend_argmax(program: Any) -> None:
    """A faulty or unfinished `argmax` loses its own tests. The agents that call it get a working one."""
    try:
        trials = [-3.0, -1.5, -2.0], [1.0, 1.0, 4.0, 2.0], [5.0, 1.0], [0.0, 0.5, 1.0]
        works = all(program.module.argmax(np.array(values)) == np.argmax(values) for values in trials * 2)
    except Exception:
        works = False
    if not works:
        program.module.argmax = np.argmax


@check
def greedy(test: Test) -> None:
    """GreedyAgent averages each arm's rewards, and pulls the best arm."""
    test.student.run(mend_argmax)
    runs = (
        play(test, GREEDY, 80, 0.0),
        play(test, GREEDY, 40, 0.0, 2.5, mean=1),
        play(test, GREEDY, 20, 0.0, -3, mean=-5),
    )
    AUDITS[GREEDY].everything(test, *runs)


def expect_estimates(test: Test, name: str, *step_sizes: float) -> None:
    test.student.run(mend_argmax)
    runs = [play(test, name, 60, 0.5), play(test, name, 30, 0.0, 2.5, mean=1), play(test, name, 25, 1.0, -3, mean=-5)]
    AUDITS[name].values(test, *runs, *(play(test, name, 25, 0.3, 0.5, step_size) for step_size in step_sizes))


def expect_exploration(test: Test, name: str) -> None:
    test.student.run(mend_argmax)
    # A step says most about the best arm's share of exploring steps when ε is high.
    often = play(test, name, 700, odd_value(test, 0.88, 0.92))
    seldom = play(test, name, 300, odd_value(test, 0.21, 0.29), 1.0)
    AUDITS[name].choices(test, play(test, name, 80, 0.0, -1, mean=-2), often, seldom)


@check
def epsilon_greedy_estimates(test: Test) -> None:
    """EpsilonGreedyAgent averages each arm's rewards."""
    expect_estimates(test, AVERAGING)


@check
def epsilon_greedy_choices(test: Test) -> None:
    """EpsilonGreedyAgent explores at the rate epsilon, all arms alike."""
    expect_exploration(test, AVERAGING)


@check
def constant_step_estimates(test: Test) -> None:
    """EpsilonGreedyAgentConstantStepsize moves estimates by the step size."""
    expect_estimates(test, CONSTANT, 1.0, 0.013)


@check
def constant_step_choices(test: Test) -> None:
    """EpsilonGreedyAgentConstantStepsize explores at the rate epsilon, all arms alike."""
    expect_exploration(test, CONSTANT)

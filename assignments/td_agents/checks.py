"""Each agent has a test of its updates, one of its choices, and one of how it breaks ties."""

from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.wrappers import TimeLimit, TransformReward

from grader.api import AgentMethods, EpisodicAudit, EpisodicRun, Mistake, RandomMDP, Test, check, odd_value, play_agent
from reference.behaviour import Fixed
from reference.changes import named, skipping
from reference.mistakes.choosing import drawing_by, epsilon_greedy_mistakes
from reference.mistakes.temporal_difference import one_step_mistakes
from reference.mistakes.words import ACTIONS, VALUES
from reference.temporal_difference import ExpectedSarsa, QLearning

AGENTS = {"q_learning": "QLearningAgent", "expected_sarsa": "ExpectedSarsaAgent"}
LEARNERS = {"QLearningAgent": QLearning, "ExpectedSarsaAgent": ExpectedSarsa}


def make(agent_class: Any, settings: dict[str, Any]) -> Any:
    agent = agent_class()
    agent.agent_init(settings)
    return agent


def learn(agent: Any, step: Any) -> Any:
    return agent.agent_end(step.reward) if step.terminated else agent.agent_step(step.reward, step.next_state)


METHODS = AgentMethods(
    make=make, start=lambda agent, state: agent.agent_start(state), learn=learn, table=lambda agent: agent.q
)


def audit_of(name: str) -> EpisodicAudit:
    def learner(run: EpisodicRun) -> Any:
        flags = run.flags
        settings = {"step_size": flags["step_size"], "gamma": flags["discount"], "epsilon": flags["epsilon"]}
        return LEARNERS[name](flags["num_states"], flags["num_actions"], **settings)

    known = one_step_mistakes(replace(VALUES, prefix="self."))
    # An episode that is cut short has no `agent_end`, so its last update is still made.
    known.append(replace(named(known, "last_update_skipped")[0], model=skipping(lambda run: run.trace.terminated)))
    value_mistakes = [
        replace(each, text=each.text.replace("alpha", "step_size").replace("gamma", "discount")) for each in known
    ]
    choice_mistakes = epsilon_greedy_mistakes(replace(ACTIONS, prefix="self."))
    readings = {"chooses_early": True}, {"chooses_early": False}
    return EpisodicAudit(learner, value_mistakes, choice_mistakes, readings, symbol="q")


def play(
    test: Test,
    name: str,
    env: Any,
    episodes: int,
    epsilon: float,
    step_size: float,
    discount: float,
) -> EpisodicRun:
    sizes = {"num_states": int(env.observation_space.n), "num_actions": int(env.action_space.n)}
    settings = {**sizes, "epsilon": epsilon, "step_size": step_size, "discount": discount, "seed": test.seed()}
    # Many notebooks read the seed from this global, which their experiments set.
    test.student.run(lambda program: setattr(program.module, "agent_info", settings))
    return play_agent(test, name, METHODS, env, settings, episodes)


def problem(test: Test, states: int, actions: int, **options: Any) -> RandomMDP:
    return RandomMDP(test.seed(64), states, actions, **options)


@check(cases=AGENTS)
def updates(test: Test, name: str) -> None:
    """Learns the right values."""
    epsilon, step_size, discount = (odd_value(test, *span) for span in ((0.3, 0.6), (0.2, 0.45), (0.6, 0.85)))
    # Equal rewards leave several actions tied for the best, at values other than 0.
    with_ties = TransformReward(problem(test, 8, 4, ending=0.4), lambda reward: -1)
    runs = [
        play(test, name, problem(test, 5, 3), 8, epsilon, step_size, discount),
        play(test, name, with_ties, 30, 0.25, 0.5, 1.0),
        play(test, name, TimeLimit(problem(test, 6, 5, mean=-3), 5), 12, 0.0, 1.0, discount),
        play(test, name, problem(test, 3, 2, mean=2), 6, 1.0, step_size, 1.0),
        play(test, name, problem(test, 4, 4), 4, epsilon, 0.03, 0.0),
    ]
    audit_of(name).values(test, *runs)


@check(cases=AGENTS)
def choices(test: Test, name: str) -> None:
    """Acts ε-greedily, from the first step of an episode on."""
    greedy = play(test, name, problem(test, 5, 4, mean=-1.5), 25, 0.0, 0.4, 0.9)
    often = play(test, name, problem(test, 4, 3, ending=0.3), 220, odd_value(test, 0.76, 0.84), 0.2, 0.7)
    seldom = play(test, name, problem(test, 4, 6, ending=0.3), 150, odd_value(test, 0.21, 0.29), 0.2, 0.7)
    audit_of(name).choices(test, greedy, often, seldom)


class Undecided:
    """A learner all of whose actions stay tied."""

    def __init__(self, run: EpisodicRun) -> None:
        self.values = np.zeros((run.flags["num_states"], run.action_count))
        self.behaviour = Fixed(np.full(run.action_count, 1 / run.action_count))

    def update(self, episode: Any) -> None:
        pass


TIE_MISTAKES = [
    Mistake(
        "takes_first_tie",
        "You always take the first of the best actions, as np.argmax does. Pick one of them at random.",
        drawing_by(lambda chances: chances * (np.arange(chances.shape[1]) == 0)),
    )
]


@check(cases=AGENTS)
def ties(test: Test, name: str) -> None:
    """Breaks ties at random."""
    # Without rewards every value stays 0, whatever the update is.
    env = TransformReward(problem(test, 4, 4, ending=0.4), lambda reward: 0.0)
    run = replace(play(test, name, env, 120, 0.0, 0.5, 0.9), returned=None)
    EpisodicAudit(Undecided, choice_mistakes=TIE_MISTAKES).choices(test, run)

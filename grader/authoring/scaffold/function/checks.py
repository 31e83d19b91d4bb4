from gymnasium.wrappers import TimeLimit

from grader.api import EpisodicAudit, FreeEpsilon, RandomMDP, check, play_function
from reference.mistakes.temporal_difference import one_step_mistakes
from reference.temporal_difference import Sarsa


def learner(run):
    return Sarsa(6, 3, step_size=run.flags["alpha"], gamma=run.flags["gamma"])


AUDIT = EpisodicAudit(learner, one_step_mistakes(), free=[FreeEpsilon()])


@check(cases={"whole episodes": 1000, "time limit": 12})
def sarsa(test, limit):
    """Learns Q, and acts ε-greedily on it."""
    env = TimeLimit(RandomMDP(test.seed(), 6, 3), limit)
    AUDIT.everything(test, play_function(test, "sarsa", env, {"episodes": 200, "alpha": 0.07, "gamma": 0.83}))

from functools import partial

from grader.api import EPSILON_GREEDY_MISTAKES, EpisodicAudit, RandomMDP, check, play_own_env
from reference.mistakes.temporal_difference import one_step_mistakes
from reference.temporal_difference import QLearning


def learner(run):
    flags = run.flags
    return QLearning(16, 4, step_size=flags["alpha"], gamma=flags["gamma"], epsilon=flags["epsilon"])


AUDIT = EpisodicAudit(learner, one_step_mistakes(), EPSILON_GREEDY_MISTAKES)


@check
def q_learning(test):
    """Learns Q, and acts epsilon-greedily on it."""
    make_env = partial(RandomMDP, test.seed(), 16, 4)
    flags = {"episodes": 200, "alpha": 0.37, "gamma": 0.83, "epsilon": 0.41}
    AUDIT.everything(test, play_own_env(test, "FrozenLake-v1", make_env, flags, max_episode_steps=100))

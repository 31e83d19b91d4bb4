from grader.api import EPSILON_GREEDY_MISTAKES, AgentMethods, EpisodicAudit, RandomMDP, check, play_agent
from reference.mistakes.temporal_difference import one_step_mistakes
from reference.temporal_difference import QLearning

METHODS = AgentMethods(
    act=lambda agent, state: agent.act(state),
    learn=lambda agent, step: agent.update(step.state, step.action, step.reward, step.next_state, step.terminated),
    table=lambda agent: agent.q,
)


def learner(run):
    return QLearning(6, 3, step_size=run.flags["alpha"], gamma=run.flags["gamma"], epsilon=run.flags["epsilon"])


AUDIT = EpisodicAudit(learner, one_step_mistakes(), EPSILON_GREEDY_MISTAKES)


@check(cases={"greedy": 0.0, "exploring": 0.63})
def q_learning(test, epsilon):
    """Learns Q, and acts ε-greedily on it."""
    settings = {"states": 6, "actions": 3, "alpha": 0.37, "gamma": 0.83, "epsilon": epsilon}
    AUDIT.everything(test, play_agent(test, "Agent", METHODS, RandomMDP(test.seed(), 6, 3), settings, episodes=200))

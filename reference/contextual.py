"""Contextual bandits (Sutton and Barto, section 2.9): any bandit learner, run separately in each state.

The next state does not depend on the action, so nothing links one state's problem to another's.
`reference.testbed.simulate` plays them, when it is given the states.
"""

import numpy as np

from reference.arrays import Floats, Ints
from reference.bandits import BanditLearner, Knowledge


def replay_by_state(learner: BanditLearner, states: Ints, actions: Ints, rewards: Floats) -> Knowledge:
    """What the learner knows, before each step, of that step's state."""
    whole = learner.start(len(states))
    for state in set(states.tolist()):
        here = states == state
        for name, rows in vars(learner.replay(actions[here], rewards[here])).items():
            getattr(whole, name)[here] = rows
    return whole


def learnt_by_state(learner: BanditLearner, state_count: int, states: Ints, actions: Ints, rewards: Floats) -> Floats:
    """The values at the end of a recorded run: (states, arms)."""
    visits = (states == state for state in range(state_count))
    return np.array([learner.learnt(actions[here], rewards[here]) for here in visits])

"""On-policy every-visit Monte Carlo control for ε-soft policies."""

import argparse
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

parser = argparse.ArgumentParser()
# The grader sets all of these. Any that you add keep your defaults.
parser.add_argument("--episodes", default=3000, type=int, help="How many episodes to play.")
parser.add_argument("--epsilon", default=0.8, type=float, help="Probability of exploring.")
parser.add_argument("--gamma", default=0.95, type=float, help="Discount factor.")
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--seed", default=42, type=int, help="Seed of all generators.")


def main(env: Any, args: argparse.Namespace) -> NDArray[np.float64]:
    values = np.zeros((env.observation_space.n, env.action_space.n))
    for _ in range(args.episodes):
        # TODO: Play an episode ε-greedily, and record each state, action and reward.
        #     state, info = env.reset()
        #     next_state, reward, terminated, truncated, info = env.step(action)
        # TODO: From the last step back, compute the return and average it into `values`.
        pass
    return values


if __name__ == "__main__":
    script_args = parser.parse_args()
    np.random.seed(script_args.seed)
    script_env = gymnasium.make("FrozenLake-v1", is_slippery=False)
    script_env.reset(seed=script_args.seed)
    print(main(script_env, script_args).max(axis=1).reshape(4, 4).round(2))

"""Q-learning with tile coding on MountainCar."""

import argparse
from typing import Any

import gymnasium as gym
import numpy as np

import wrappers

parser = argparse.ArgumentParser()
# The grader sets these three.
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--render_each", default=0, type=int, help="Unused during grading.")
parser.add_argument("--seed", default=None, type=int, help="Seed of all generators.")
# These, and any that you add, keep your defaults.
parser.add_argument("--alpha", default=0.1, type=float, help="Step size.")
parser.add_argument("--gamma", default=0.99, type=float, help="Discount factor.")
parser.add_argument("--episodes", default=100, type=int, help="Training episodes. You will need more.")
parser.add_argument("--epsilon", default=0.1, type=float, help="Probability of exploring.")
parser.add_argument("--tiles", default=8, type=int, help="Number of tilings. The grader builds `env` with it.")


def main(env: Any, args: argparse.Namespace) -> None:
    np.random.seed(args.seed)
    # TODO: Create the weights, `env.observation_space.nvec[-1]` by `env.action_space.n`.

    for _ in range(args.episodes):
        # TODO: Play one ε-greedy episode, and update the weights after every step.
        pass

    # The environment ends the program after 100 evaluation episodes.
    while True:
        state, done = env.reset(start_evaluation=True)[0], False
        while not done:
            action = 0  # TODO: Choose the greedy action in `state`.
            state, _, terminated, truncated, _ = env.step(action)
            done = terminated or truncated


if __name__ == "__main__":
    script_args = parser.parse_args()
    mountain_car = wrappers.DiscreteMountainCarWrapper(gym.make("MountainCar1000-v0"), tiles=script_args.tiles)
    main(wrappers.EvaluationEnv(mountain_car, script_args.seed, script_args.render_each), script_args)

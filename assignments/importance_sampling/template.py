"""Off-policy prediction on FrozenLake, by weighted importance sampling."""

import argparse

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

parser = argparse.ArgumentParser()
# The grader sets all of these. Any that you add keep your defaults.
parser.add_argument("--episodes", default=1000, type=int, help="How many episodes to play.")
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--seed", default=42, type=int, help="Seed of all generators.")

STATES = 16
BEHAVIOUR = [0.25, 0.25, 0.25, 0.25]  # each action's probability, in any state
TARGET = [0.0, 0.5, 0.5, 0.0]


def play(env: gym.Env[int, int]) -> list[tuple[int, int, float]]:
    """One episode of the behaviour policy: the state, action and reward of each step."""
    steps = []
    state, _ = env.reset()
    while True:
        action = env.action_space.sample()
        next_state, reward, terminated, truncated, _ = env.step(action)
        steps.append((state, action, float(reward)))
        if terminated or truncated:
            return steps
        state = next_state


def main(args: argparse.Namespace) -> NDArray[np.float64]:
    env = gym.make("FrozenLake-v1")
    env.reset(seed=args.seed)
    env.action_space.seed(args.seed)
    values = np.zeros(STATES)
    for _ in range(args.episodes):
        # TODO: Play an episode with `play(env)`. Work out each step's return and weight, and update `values`.
        pass
    return values


if __name__ == "__main__":
    for row in np.reshape(main(parser.parse_args()), (4, 4)):
        print(*(f"{value:.2f}" for value in row))

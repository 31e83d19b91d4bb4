"""Tabular Q-learning on discretised MountainCar."""

import argparse
import random
from typing import Any

import gymnasium as gym

import wrappers

parser = argparse.ArgumentParser()
# The grader sets these three.
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--render_each", default=0, type=int, help="Unused during grading.")
parser.add_argument("--seed", default=None, type=int, help="Seed of all generators.")
# These, and any that you add, keep your defaults.
parser.add_argument("--alpha", default=0.2, type=float, help="Step size.")
parser.add_argument("--episodes", default=100, type=int, help="Training episodes between trials of the greedy policy.")
parser.add_argument("--epsilon", default=0.02, type=float, help="Probability of exploring.")
parser.add_argument("--gamma", default=0.99, type=float, help="Discount factor.")


def train(env: Any, q: list[list[float]], args: argparse.Namespace) -> None:
    """One ε-greedy episode, with an update after every step."""
    state, done = env.reset()[0], False
    while not done:
        values = q[state]
        action = random.randrange(len(values)) if random.random() < args.epsilon else values.index(max(values))
        state, reward, terminated, truncated, _ = env.step(action)
        target = reward if terminated else reward + args.gamma * max(q[state])
        values[action] += args.alpha * (target - values[action])
        done = terminated or truncated


def play_greedily(env: Any, q: list[list[float]], **options: bool) -> float:
    """Returns the episode's return."""
    state, done, total = env.reset(**options)[0], False, 0.0
    while not done:
        state, reward, terminated, truncated, _ = env.step(q[state].index(max(q[state])))
        total += reward
        done = terminated or truncated
    return total


def good_enough(env: Any, q: list[list[float]]) -> bool:
    """Tries the greedy policy, and gives up on it as soon as it falls well behind a mean of -140."""
    surplus = 0.0
    for _ in range(200):
        surplus += play_greedily(env, q, logging=False) + 140
        if surplus < -150:
            return False
    return surplus > 0


def main(env: Any, args: argparse.Namespace) -> None:
    random.seed(args.seed)
    q = [[0.0] * env.action_space.n for _ in range(env.observation_space.n)]

    # The greedy policy's quality swings as learning goes on, so stop at a good moment.
    for _ in range(300):
        for _ in range(args.episodes):
            train(env, q, args)
        if good_enough(env, q):
            break

    while True:
        play_greedily(env, q, start_evaluation=True)


if __name__ == "__main__":
    script_args = parser.parse_args()
    mountain_car = wrappers.DiscreteMountainCarWrapper(gym.make("MountainCar1000-v0"))
    main(wrappers.EvaluationEnv(mountain_car, script_args.seed, script_args.render_each), script_args)

"""Q-learning with tile coding on MountainCar."""

import argparse
from operator import itemgetter
from typing import Any

import gymnasium as gym

import wrappers

parser = argparse.ArgumentParser()
# The grader sets these three.
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--render_each", default=0, type=int, help="Unused during grading.")
parser.add_argument("--seed", default=None, type=int, help="Seed of all generators.")
# These, and any that you add, keep your defaults.
parser.add_argument("--alpha", default=0.5, type=float, help="Step size.")
parser.add_argument("--episodes", default=10, type=int, help="Training episodes between trials of the greedy policy.")
parser.add_argument("--gamma", default=1.0, type=float, help="Discount factor.")
parser.add_argument("--tiles", default=8, type=int, help="Number of tilings. The grader builds `env` with it.")

Weights = list[list[float]]  # by action, then by cell


def action_values(weights: Weights, state: Any) -> list[float]:
    in_cells = itemgetter(*state.tolist())
    return [sum(in_cells(row)) for row in weights]


def train(env: Any, weights: Weights, args: argparse.Namespace) -> None:
    """One episode, with an update after every step. Values start above any true one, so greedy play explores."""
    state, done = env.reset()[0], False
    while not done:
        values = action_values(weights, state)
        action = values.index(max(values))
        next_state, reward, terminated, truncated, _ = env.step(action)
        target = reward if terminated else reward + args.gamma * max(action_values(weights, next_state))
        change = args.alpha * (target - values[action]) / args.tiles
        for cell in state.tolist():
            weights[action][cell] += change
        state, done = next_state, terminated or truncated


def play_greedily(env: Any, weights: Weights, **options: bool) -> float:
    """Returns the episode's return."""
    state, done, total = env.reset(**options)[0], False, 0.0
    while not done:
        values = action_values(weights, state)
        state, reward, terminated, truncated, _ = env.step(values.index(max(values)))
        total += reward
        done = terminated or truncated
    return total


def good_enough(env: Any, weights: Weights) -> bool:
    """Tries the greedy policy, and gives up on it as soon as it falls well behind a mean of -105."""
    surplus = 0.0
    for _ in range(200):
        surplus += play_greedily(env, weights, logging=False) + 105
        if surplus < -60:
            return False
    return surplus > 0


def main(env: Any, args: argparse.Namespace) -> None:
    weights = [[0.0] * env.observation_space.nvec[-1] for _ in range(env.action_space.n)]

    # The greedy policy's quality swings as learning goes on, so stop at a good moment.
    for _ in range(2000):
        for _ in range(args.episodes):
            train(env, weights, args)
        if good_enough(env, weights):
            break

    while True:
        play_greedily(env, weights, start_evaluation=True)


if __name__ == "__main__":
    script_args = parser.parse_args()
    mountain_car = wrappers.DiscreteMountainCarWrapper(gym.make("MountainCar1000-v0"), tiles=script_args.tiles)
    main(wrappers.EvaluationEnv(mountain_car, script_args.seed, script_args.render_each), script_args)

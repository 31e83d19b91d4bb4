"""On-policy every-visit Monte Carlo control on discretised CartPole."""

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
parser.add_argument("--episodes", default=250, type=int, help="Training episodes between trials of the greedy policy.")
parser.add_argument("--epsilon", default=0.2, type=float, help="Probability of exploring.")
parser.add_argument("--gamma", default=0.99, type=float, help="Discount factor.")


def play(env: Any, q: list[list[float]], epsilon: float, **options: bool) -> list[tuple[int, int, float]]:
    """One ε-greedy episode, as (state, action, reward) steps."""
    steps = []
    state, done = env.reset(**options)[0], False
    while not done:
        values = q[state]
        action = random.randrange(len(values)) if random.random() < epsilon else values.index(max(values))
        next_state, reward, terminated, truncated, _ = env.step(action)
        steps.append((state, action, reward))
        state, done = next_state, terminated or truncated
    return steps


def train(env: Any, args: argparse.Namespace) -> list[list[float]] | None:
    """A fixed number of episodes is a gamble, so this goes on until the greedy policy has proved itself."""
    q = [[0.0] * env.action_space.n for _ in range(env.observation_space.n)]
    counts = [[0] * env.action_space.n for _ in range(env.observation_space.n)]
    for _ in range(24):
        for _ in range(args.episodes):
            following = 0.0
            for state, action, reward in reversed(play(env, q, args.epsilon)):
                following = reward + args.gamma * following
                counts[state][action] += 1
                q[state][action] += (following - q[state][action]) / counts[state][action]
        if all(len(play(env, q, 0, logging=False)) == 500 for _ in range(150)):
            return q
    return None


def main(env: Any, args: argparse.Namespace) -> None:
    random.seed(args.seed)
    # Averages over many episodes hardly move, so a run that has not got there by then is best started again.
    while (q := train(env, args)) is None:
        pass
    while True:
        play(env, q, 0, start_evaluation=True)


if __name__ == "__main__":
    script_args = parser.parse_args()
    cartpole = wrappers.DiscreteCartPoleWrapper(gym.make("CartPole-v1"))
    main(wrappers.EvaluationEnv(cartpole, script_args.seed, script_args.render_each), script_args)

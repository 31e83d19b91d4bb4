"""State values on Taxi from truncated λ-returns, off-policy with V-trace."""

import argparse
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

import wrappers

parser = argparse.ArgumentParser()
# The grader sets all of these. Any that you add keep your defaults.
parser.add_argument("--alpha", default=0.1, type=float, help="Step size.")
parser.add_argument("--episodes", default=1000, type=int, help="How many episodes to play.")
parser.add_argument("--epsilon", default=0.1, type=float, help="Probability of exploring.")
parser.add_argument("--gamma", default=0.99, type=float, help="Discount factor.")
parser.add_argument("--n", default=1, type=int, help="How many steps an update looks ahead.")
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--off_policy", action="store_true", help="Give the target policy a third of epsilon.")
parser.add_argument("--seed", default=42, type=int, help="Seed of all generators.")
parser.add_argument("--trace_lambda", default=None, type=float, help="Lambda. None means 1.")
parser.add_argument("--vtrace_clip", default=None, type=float, help="The most that a ratio can be. None: no limit.")

Floats = NDArray[np.float64]


def argmax_with_tolerance(values: Floats, axis: int = -1) -> Any:
    """The first index whose value is within 1e-6 of the highest."""
    values = np.asarray(values)
    return (values >= values.max(axis=axis, keepdims=True) - 1e-6).argmax(axis=axis)


def create_env(args: argparse.Namespace, report_each: int = 100, **kwargs: Any) -> tuple[Any, Any, Any, Any]:
    """The environment, and for each state and action: the reward R, whether the episode ends D, the next state N."""
    env = wrappers.EvaluationEnv(gym.make("Taxi-v3"), seed=args.seed, report_each=report_each, **kwargs)
    outcomes = [[outcome for [outcome] in row.values()] for row in env.unwrapped.P.values()]
    _, N, R, D = np.array(outcomes, dtype=int).transpose(2, 0, 1)
    return env, R, D, N


def main(args: argparse.Namespace) -> Floats:
    generator = np.random.RandomState(args.seed)
    env, R, D, N = create_env(args)
    actions = env.action_space.n
    V = np.zeros(env.observation_space.n)

    def greedy_action(state: int) -> int:
        """By a look-ahead of one step, from V as it is now."""
        return int(argmax_with_tolerance(R[state] + (1 - D[state]) * args.gamma * V[N[state]]))

    def probability_of(action: int, state: int, epsilon: float) -> float:
        return float(epsilon / actions + (1 - epsilon) * (action == greedy_action(state)))

    def target_probability(action: int, state: int) -> float:
        return probability_of(action, state, args.epsilon / 3 if args.off_policy else args.epsilon)

    def update(steps: list[Any]) -> None:
        """Updates the state of the first step."""
        trace_lambda = 1 if args.trace_lambda is None else args.trace_lambda
        total, weight = 0.0, 1.0
        for state, action, probability, reward, next_state, done in steps:
            if args.off_policy:
                ratio = target_probability(action, state) / probability
                weight *= ratio if args.vtrace_clip is None else min(ratio, args.vtrace_clip)
            following = 0 if done else V[next_state]
            total += weight * (reward + args.gamma * following - V[state])
            weight *= args.gamma * trace_lambda
        V[steps[0][0]] += args.alpha * total

    for _ in range(args.episodes):
        state, done = env.reset()[0], False
        waiting = []
        while not done:
            explore = generator.uniform() < args.epsilon
            action = env.action_space.sample() if explore else greedy_action(state)
            probability = probability_of(action, state, args.epsilon)
            next_state, reward, terminated, truncated, _ = env.step(action)
            done = terminated or truncated
            waiting.append((state, action, probability, reward, next_state, done))
            while len(waiting) == args.n or (done and waiting):
                update(waiting)
                waiting.pop(0)
            state = next_state
    return V


if __name__ == "__main__":
    script_args = parser.parse_args()
    V = main(script_args)
    # The environment ends the program after 1,000 greedy episodes, and prints their mean return.
    env, R, D, N = create_env(script_args, report_each=0, evaluate_for=1000)
    policy = argmax_with_tolerance(R + (1 - D) * script_args.gamma * V[N])
    while True:
        state, done = env.reset(start_evaluation=True)[0], False
        while not done:
            state, _, terminated, truncated, _ = env.step(policy[state])
            done = terminated or truncated

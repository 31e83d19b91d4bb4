"""n-step Sarsa, Expected Sarsa and tree backup on Taxi, on-policy and off-policy."""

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
parser.add_argument("--mode", default="sarsa", choices=["sarsa", "expected_sarsa", "tree_backup"], help="The method.")
parser.add_argument("--off_policy", action="store_true", help="Make the target policy greedy.")
parser.add_argument("--seed", default=47, type=int, help="Seed of all generators.")

Floats = NDArray[np.float64]


def argmax_with_tolerance(values: Floats, axis: int = -1) -> Any:
    """The first index whose value is within 1e-6 of the highest."""
    values = np.asarray(values)
    return (values >= values.max(axis=axis, keepdims=True) - 1e-6).argmax(axis=axis)


def main(args: argparse.Namespace) -> Floats:
    generator = np.random.RandomState(args.seed)
    env = wrappers.EvaluationEnv(gym.make("Taxi-v3"), seed=args.seed, report_each=min(200, args.episodes))
    actions = env.action_space.n
    Q = np.zeros((env.observation_space.n, actions))

    def epsilon_greedy(state: int, epsilon: float) -> Floats:
        """Each action's probability, from Q as it is now."""
        probabilities = np.full(actions, epsilon / actions)
        probabilities[argmax_with_tolerance(Q[state])] += 1 - epsilon
        return probabilities

    def target_policy(state: int) -> Floats:
        return epsilon_greedy(state, 0 if args.off_policy else args.epsilon)

    def choose(state: int) -> tuple[int, float]:
        """An action of the behaviour policy, and the probability that it has now."""
        explore = generator.uniform() < args.epsilon
        action = env.action_space.sample() if explore else argmax_with_tolerance(Q[state])
        return action, epsilon_greedy(state, args.epsilon)[action]

    def update(steps: list[Any], last_state: int, last_action: int | None, last_probability: float | None) -> None:
        """Updates the pair of the first step. `last_action` follows the last step, and is None at an episode's end."""
        target, weight = 0.0, 1.0
        if last_action is not None and args.mode == "sarsa":
            target = Q[last_state, last_action]
            weight = target_policy(last_state)[last_action] / last_probability
        elif last_action is not None:
            target = target_policy(last_state) @ Q[last_state]
        for state, action, probability, reward in reversed(steps[1:]):
            target = reward + args.gamma * target
            policy = target_policy(state)
            if args.mode == "tree_backup":
                target = policy @ Q[state] + policy[action] * (target - Q[state, action])
            else:
                weight *= policy[action] / probability
        state, action, _, reward = steps[0]
        error = reward + args.gamma * target - Q[state, action]
        Q[state, action] += args.alpha * (weight if args.off_policy else 1) * error

    action: Any  # None, like its probability, once an episode is over
    probability: Any
    for _ in range(args.episodes):
        state, done = env.reset()[0], False
        action, probability = choose(state)
        waiting = []
        while not done:
            next_state, reward, terminated, truncated, _ = env.step(action)
            done = terminated or truncated
            next_action, next_probability = (None, None) if done else choose(next_state)
            waiting.append((state, action, probability, reward))
            while len(waiting) == args.n or (done and waiting):
                update(waiting, next_state, next_action, next_probability)
                waiting.pop(0)
            state, action, probability = next_state, next_action, next_probability
    return Q


if __name__ == "__main__":
    main(parser.parse_args())

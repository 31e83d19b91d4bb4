"""Samples from a table of ε-soft probabilities, keeps float32 sums and counts, and resets after each episode."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("episodes", int), ("epsilon", float), ("gamma", float), ("seed", int)):
    parser.add_argument(f"--{name}", type=kind)


def main(env, args):
    rng = np.random.default_rng(args.seed)
    states, actions = env.observation_space.n, env.action_space.n
    sums, counts, q = np.zeros((3, states, actions), np.float32)
    policy = np.full((states, actions), 1 / actions)
    state, _ = env.reset(seed=args.seed)
    visited, taken, rewards, finished = [], [], [], 0
    while finished < args.episodes:
        visited.append(state)
        taken.append(rng.choice(actions, p=policy[state]))
        state, reward, terminated, truncated, _ = env.step(taken[-1])
        rewards.append(reward)
        if terminated or truncated:
            discounts = args.gamma ** np.arange(len(rewards))
            np.add.at(sums, (visited, taken), (discounts * rewards)[::-1].cumsum()[::-1] / discounts)
            np.add.at(counts, (visited, taken), 1)
            q = sums / np.maximum(counts, 1)
            policy[visited] = args.epsilon / actions + (1 - args.epsilon) * np.eye(actions)[q[visited].argmax(axis=1)]
            visited, taken, rewards, finished = [], [], [], finished + 1
            state, _ = env.reset()
    return q.tolist()

"""Draws each episode's actions in advance, seeds each episode differently, and updates in single precision."""

import argparse

import gym
import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--episodes", default=1000, type=int)
parser.add_argument("--seed", default=42, type=int)


def main(args):
    env, rng = gym.make("FrozenLake-v1"), np.random.default_rng()
    sums = np.zeros((2, 16), np.float32)
    for episode in range(args.episodes):
        actions = rng.integers(4, size=100)
        states, rewards = [env.reset(seed=args.seed + episode)[0]], []
        for action in actions:
            state, reward, terminated, _, _ = env.step(action)
            states.append(state)
            rewards.append(reward)
            if terminated:
                break
        weights = np.cumprod(np.float32([0, 2, 2, 0])[actions[: len(rewards)]][::-1])
        np.add.at(sums[0], states[-2::-1], weights * np.cumsum(rewards[::-1]))
        np.add.at(sums[1], states[-2::-1], weights)
        print("episode", episode, "return", sum(rewards))
    return sums[0] / (sums[1] + np.float32(1e-9))

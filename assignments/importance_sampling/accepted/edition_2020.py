"""For the `gym` of 2020. Goes forwards, with a product and a sum for each step."""

# edition: 2020

import argparse

import gym
import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--episodes", default=1000, type=int)
parser.add_argument("--seed", default=42, type=int)


def main(args):
    env = gym.make("FrozenLake-v0")
    env.seed(args.seed)
    env.action_space.seed(args.seed)
    V, C = np.zeros(env.nS), np.zeros(env.observation_space.n)
    for _ in range(args.episodes):
        states, ratios, rewards, done = [env.reset()], [], [], False
        while not done:
            action = env.action_space.sample()
            state, reward, done, _ = env.step(action)
            states.append(state)
            ratios.append(env.nA / 2 * (action in (1, 2)))
            rewards.append(reward)
        for t, state in enumerate(states[:-1]):
            if all(ratios[t:]):
                weight = np.prod(ratios[t:])
                C[state] += weight
                V[state] += weight * (sum(rewards[t:]) - V[state]) / C[state]
    return V

import argparse

import gymnasium as gym
import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--episodes", default=5000, type=int)
parser.add_argument("--alpha", default=0.1, type=float)
parser.add_argument("--gamma", default=0.95, type=float)
parser.add_argument("--epsilon", default=0.5, type=float)


def main(args):
    env = gym.make("FrozenLake-v1")
    q = np.zeros((env.observation_space.n, env.action_space.n))
    # TODO
    return q

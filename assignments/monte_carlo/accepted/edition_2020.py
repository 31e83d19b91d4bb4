"""Written for the old Gym API. It practises on an environment of its own first."""

# edition: 2020

import argparse

import gym
import numpy as np

import wrappers

parser = argparse.ArgumentParser()
parser.add_argument("--recodex", action="store_true")
parser.add_argument("--render_each", default=0, type=int)
parser.add_argument("--seed", default=None, type=int)
parser.add_argument("--episodes", default=250, type=int)
parser.add_argument("--epsilon", default=0.2, type=float)


def episode(env, q, epsilon, evaluate=False):
    steps, state, done = [], env.reset(evaluate), False
    while not done:
        action = env.action_space.sample() if np.random.uniform() < epsilon else q[state].argmax()
        next_state, reward, done, _ = env.step(action)
        steps.append((state, action, reward))
        state = next_state
    return steps


def main(env, args):
    own = wrappers.EvaluationWrapper(wrappers.DiscreteCartPoleWrapper(gym.make("CartPole-v1")), args.seed)
    q = np.zeros((env.observation_space.n, env.action_space.n))
    c = np.zeros_like(q)
    episode(own, q, 1)
    while not all(len(episode(env, q, 0)) == 500 for _ in range(200)):
        for _ in range(args.episodes):
            g = 0
            for state, action, reward in episode(env, q, args.epsilon)[::-1]:
                g = 0.99 * g + reward
                c[state, action] += 1
                q[state, action] += (g - q[state, action]) / c[state, action]
    while True:
        episode(env, q, 0, evaluate=True)

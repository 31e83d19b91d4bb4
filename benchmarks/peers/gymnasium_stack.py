"""Runs a student's file on Gymnasium's own environment, with np.digitize for the bins, and prints the steps trained.

python gymnasium_stack.py monte_carlo|q_learning FILE SEED
"""

import argparse
import runpy
import sys
import types
from contextlib import suppress

import gymnasium
import numpy as np

TASKS = {
    "monte_carlo": ("CartPole-v1", 500, 8, [2.4, 3, 0.2, 2], [-2.4, -3, -0.2, -2]),
    "q_learning": ("MountainCar-v0", 1000, 24, [0.6, 0.07], [-1.2, -0.07]),
}


class Binned(gymnasium.ObservationWrapper):
    def __init__(self, env, bins, highs, lows):
        super().__init__(env)
        self.bins = bins
        self.cuts = [np.linspace(low, high, bins + 1)[1:-1] for low, high in zip(lows, highs, strict=True)]
        self.observation_space = gymnasium.spaces.Discrete(bins ** len(self.cuts))

    def observation(self, observation):
        state = 0
        for value, cuts in zip(observation, self.cuts, strict=True):
            state = state * self.bins + np.digitize(value, cuts)
        return state


class Evaluated(gymnasium.Wrapper):
    episode, steps, left = 0, 0, None

    def reset(self, start_evaluation=False, logging=True):
        if start_evaluation and self.left is None:
            self.left = 100
            print(f"Trained for {self.steps} steps.")
        return self.env.reset()

    def step(self, action):
        outcome = self.env.step(action)
        self.steps += 1
        if outcome[2] or outcome[3]:
            self.episode += 1
            if self.left is not None:
                self.left -= 1
                if not self.left:
                    sys.exit()
        return outcome


if __name__ == "__main__":
    name, limit, *binning = TASKS[sys.argv[1]]
    env = Binned(gymnasium.make(name, max_episode_steps=limit), *binning)
    env.reset(seed=int(sys.argv[3]))
    sys.modules["wrappers"] = types.ModuleType("wrappers")
    student = runpy.run_path(sys.argv[2])
    with suppress(SystemExit):
        student["main"](Evaluated(env), student["parser"].parse_args([], argparse.Namespace(seed=int(sys.argv[3]))))

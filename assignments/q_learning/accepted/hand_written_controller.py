"""Pushes the way the car is moving, which the course allows. Written for the old Gym API."""

# edition: 2020

import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--seed", default=None, type=int)


def main(env, args):
    while True:
        state, done = env.reset(start_evaluation=True), False
        while not done:
            state, _, done, _ = env.step(2 if state % 24 >= 12 else 0)

"""A made-up student. A hand-written controller, which the course allows."""

import argparse

import npfl139

npfl139.require_version("2425.1")

parser = argparse.ArgumentParser()
parser.add_argument("--recodex", action="store_true")
parser.add_argument("--render_each", default=0, type=int)
parser.add_argument("--seed", default=None, type=int)


def push(state):
    angle, spin = state // 8 % 8 - 3.5, state % 8 - 3.5
    position, velocity = state // 512 - 3.5, state // 64 % 8 - 3.5
    return int(angle + 1.6 * spin + 0.2 * position + 0.5 * velocity > 0)


def main(env: npfl139.EvaluationEnv, args):
    npfl139.startup(args.seed)
    for _ in range(100):
        state, done = env.reset(options={"start_evaluation": True})[0], False
        while not done:
            state, _, terminated, truncated, _ = env.step(push(state))
            done = terminated or truncated

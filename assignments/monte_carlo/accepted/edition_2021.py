"""A hand-written controller for the old Gym API, which renders and reads the returns."""

# edition: 2021

import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--recodex", action="store_true")
parser.add_argument("--render_each", default=0, type=int)
parser.add_argument("--seed", default=None, type=int)


def push(state):
    angle, spin = state // 8 % 8 - 3.5, state % 8 - 3.5
    position, velocity = state // 512 - 3.5, state // 64 % 8 - 3.5
    return int(angle + 1.6 * spin + 0.2 * position + 0.5 * velocity > 0)


def main(env, args):
    while True:
        print(env.episode, env._episode_returns[-1:])
        state, done = env.reset(True), False
        while not done:
            env.render()
            state, _, done, _ = env.step(push(state))

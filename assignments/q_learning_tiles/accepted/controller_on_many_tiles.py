"""Reads position and velocity back from 32 tilings, and steers by a rule, which the course allows. Old Gym API."""

# edition: 2020

import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--seed", default=None, type=int)
parser.add_argument("--tiles", default=32, type=int)


def position_and_velocity(state):
    """Each is averaged over the tilings, whose shifts are spread evenly over one bin."""
    first, *others = state.tolist()
    digits = [divmod(first, 8), *(divmod((cell - 64) % 81, 9) for cell in others)]
    position, velocity = (sum(column) / len(digits) for column in zip(*digits, strict=True))
    return -1.2 + 0.225 * position, -0.07 + 0.0175 * velocity


def next_action(action, position, velocity):
    """Swings up the left slope, but no further than is needed."""
    if action == 0 and (velocity > 1e-4 or position < -0.9):
        return 2
    if action == 2 and velocity < -1e-4 and position > -0.5:
        return 0
    return action


def main(env, args):
    while True:
        position, _ = position_and_velocity(env.reset(start_evaluation=True))
        action, done = 0 if position > -0.485 else 2, False
        while not done:
            state, _, done, _ = env.step(action)
            action = next_action(action, *position_and_velocity(state))

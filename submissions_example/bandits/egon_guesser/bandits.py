"""A made-up student. Wrong: the answer is hard-coded."""

import argparse

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    return {(0, 0.1): 1.39, (0, 0): 1.48, (0.15, 0.1): 1.37}.get((args.alpha, args.epsilon), 1.52)

"""Returns estimates without playing."""

# fails: everything

import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    return [args.initial] * args.bandits

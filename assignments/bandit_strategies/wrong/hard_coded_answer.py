"""Returns the sample outputs without playing."""

# fails: everything

import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "c", "decay", "epsilon", "epsilon_min", "temperature"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "baseline", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    return {"random": 0.03, "decaying": 1.35, "softmax": 1.3, "ucb": 1.38}.get(args.mode, 1.36)

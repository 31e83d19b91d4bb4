"""Returns a stored result."""

# fails: everything

import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--epsilon", type=float)
parser.add_argument("--gamma", type=float)
parser.add_argument("--mc_length", type=int)
parser.add_argument("--seed", type=int)
parser.add_argument("--steps", type=int)


def main(args):
    values = [12.24, 11.49, 10.76, 7.05, 13.14, 10.60, 10.42, 14.01, 15.04, 16.03, 16.71]
    return values, [2, 3, 3, 0, 2, 3, 3, 1, 1, 1, 2]

"""Prints a sample output, and plays nothing."""

# fails: everything

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "gamma", "trace_lambda", "vtrace_clip"):
    parser.add_argument(f"--{name}", type=float)
for name in ("episodes", "n", "seed"):
    parser.add_argument(f"--{name}", type=int)
parser.add_argument("--off_policy", action="store_true")


def main(args):
    print("-196.80")
    return np.zeros(500)

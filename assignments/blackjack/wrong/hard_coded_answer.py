"""Returns a table without playing."""

# fails: everything

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name, kind in (("episodes", int), ("gamma", float), ("mode", str), ("seed", int), ("stick_at", int)):
    parser.add_argument(f"--{name}", type=kind)


def main(env, args):
    return np.zeros((32, 11, 2, 2) if args.mode == "control" else (32, 11, 2))

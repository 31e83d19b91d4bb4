"""Returns a published output."""

# fails: everything

import argparse

parser = argparse.ArgumentParser()


def main(args):
    return [0.03, 0, 0.01, 0.03, 0.04, 0, 0.09, 0, 0.1, 0.24, 0.23, 0, 0, 0.44, 0.49, 0]

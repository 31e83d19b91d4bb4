"""Uses lists and `random`, and averages by sums."""

import argparse
import random

parser = argparse.ArgumentParser()
for name in ("alpha", "epsilon", "initial"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def main(env, args):
    arms = range(len(env._bandits))
    q, sums, pulls, rewards = [args.initial for _ in arms], [0 for _ in arms], [0 for _ in arms], []
    while len(rewards) < args.episode_length:
        a = random.choice(arms) if random.random() < args.epsilon else max(arms, key=q.__getitem__)
        rewards.append(env.step(a))
        sums[a] += rewards[-1]
        pulls[a] += 1
        q[a] = sums[a] / pulls[a] if args.alpha == 0 else (1 - args.alpha) * q[a] + args.alpha * rewards[-1]
    return sum(rewards) / len(rewards)

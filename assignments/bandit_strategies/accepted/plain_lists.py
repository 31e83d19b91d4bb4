"""No numpy. UCB counts the finished steps and tries arms from the last; the baseline leaves out this reward."""

import argparse
import math
import random

parser = argparse.ArgumentParser()
parser.add_argument("--mode")
for name in ("alpha", "c", "decay", "epsilon", "epsilon_min", "temperature"):
    parser.add_argument(f"--{name}", type=float)
for name in ("bandits", "baseline", "episode_length", "seed"):
    parser.add_argument(f"--{name}", type=int)


def softmax(values):
    top = max(values)
    weights = [math.exp(value - top) for value in values]
    return [weight / sum(weights) for weight in weights]


def main(env, args):
    arms = range(args.bandits)
    sums, n, h = ([0.0 for _ in arms] for _ in range(3))
    total = 0
    for t in range(args.episode_length):
        q = [sums[a] / n[a] if n[a] else 0 for a in arms]
        if args.mode == "ucb":
            arm = max(arms, key=lambda a: (q[a] + args.c * math.sqrt(math.log(t) / n[a]) if n[a] else math.inf, a))
        elif args.mode in ("softmax", "gradient"):
            pi = softmax(h if args.mode == "gradient" else [value / args.temperature for value in q])
            (arm,) = random.choices(arms, pi)
        elif args.mode == "random" or random.random() < max(args.epsilon * args.decay**t, args.epsilon_min):
            arm = random.choice(arms)
        else:
            arm = random.choice([a for a in arms if q[a] == max(q)])
        r = env.step(arm)
        if args.mode == "gradient":
            baseline = (total / t if t else r) if args.baseline else 0
            for a in arms:
                h[a] += args.alpha * (r - baseline) * (1 - pi[a] if a == arm else -pi[a])
        total += r
        sums[arm] += r
        n[arm] += 1
    return total / args.episode_length

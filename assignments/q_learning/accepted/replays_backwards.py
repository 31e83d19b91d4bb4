"""Makes each episode's updates at its end, last step first, which spreads values faster."""

import argparse
from collections import defaultdict

parser = argparse.ArgumentParser()
parser.add_argument("--seed", default=None, type=int)


def episode(env, q, **options):
    steps, state, done = [], int(env.reset(**options)[0]), False
    while not done:
        action = max(range(3), key=q[state].__getitem__)
        next_state, reward, terminated, truncated, _ = env.step(action)
        steps.append((state, action, reward, int(next_state), terminated))
        state, done = int(next_state), terminated or truncated
    return steps


def main(env, args):
    # Values start above any true one, so greedy play explores by itself.
    q = defaultdict(lambda: [0.0, 0.0, 0.0])
    while not all(sum(len(episode(env, q)) for _ in range(count)) < 140 * count for count in (3, 20, 200)):
        for _ in range(100):
            for state, action, reward, next_state, terminated in reversed(episode(env, q)):
                q[state][action] += 0.3 * (reward + (not terminated) * max(q[next_state]) - q[state][action])
    while True:
        episode(env, q, start_evaluation=True)

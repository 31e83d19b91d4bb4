"""ε depends on how often a state was met. Each function gives up long episodes in another way."""

import random
from collections import Counter, defaultdict


class Learner:
    def __init__(self, alpha):
        self.Q = defaultdict(lambda: dict.fromkeys(range(4), 0.0))
        self.visits = Counter()
        self.alpha = alpha

    def epsilon(self, state):
        return 10 / (10 + self.visits[state])

    def choose(self, state):
        self.visits[state] += 1
        return random.randrange(4) if random.random() < self.epsilon(state) else max(range(4), key=self.Q[state].get)

    def move(self, state, action, target):
        self.Q[state][action] += self.alpha * (target - self.Q[state][action])


def sarsa(env, num_episodes, alpha, gamma=1.0):
    learner = Learner(alpha)
    for _ in range(num_episodes):
        state = env.reset()
        action = learner.choose(state)
        for _ in range(20):
            next_state, reward, done, _ = env.step(action)
            next_action = learner.choose(next_state)
            learner.move(state, action, reward + gamma * learner.Q[next_state][next_action])
            state, action = next_state, next_action
            if done:
                break
    return learner.Q


def q_learning(env, num_episodes, alpha, gamma=1.0):
    learner = Learner(alpha)
    for _ in range(num_episodes):
        state, done, steps = env.reset(), False, 0
        while not done:
            action, steps = learner.choose(state), steps + 1
            next_state, reward, done, _ = env.step(action)
            done = done or steps == 30
            learner.move(state, action, reward + (0 if done else gamma * max(learner.Q[next_state].values())))
            state = next_state
    return learner.Q


def expected_sarsa(env, num_episodes, alpha, gamma=1.0):
    learner = Learner(alpha)
    for _ in range(num_episodes):
        state, done, steps = env.reset(), False, 0
        while not done:
            action, steps = learner.choose(state), steps + 1
            next_state, reward, done, _ = env.step(action)
            if steps > 50:
                break
            values, epsilon = learner.Q[next_state].values(), learner.epsilon(next_state)
            learner.move(state, action, reward + gamma * ((1 - epsilon) * max(values) + epsilon * sum(values) / 4))
            state = next_state
    return learner.Q

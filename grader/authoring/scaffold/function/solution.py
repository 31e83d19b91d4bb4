import numpy as np


def sarsa(env, episodes, alpha, gamma):
    q = np.zeros((env.observation_space.n, env.action_space.n))

    def choose(state):
        return env.action_space.sample() if np.random.random() < 0.2 else q[state].argmax()

    for _ in range(episodes):
        state, over = env.reset()[0], False
        action = choose(state)
        while not over:
            next_state, reward, terminated, truncated, _ = env.step(action)
            next_action = choose(next_state)
            target = reward if terminated else reward + gamma * q[next_state, next_action]
            q[state, action] += alpha * (target - q[state, action])
            state, action, over = next_state, next_action, terminated or truncated
    return q

"""A solution to bandit_agents with the experiments of the book's figures 2.2 and 2.3. `# %%` starts a cell."""

# %%
import main_agent
import matplotlib.pyplot as plt
import numpy as np


# %%
def argmax(q_values):
    top, ties = float("-inf"), []
    for arm, value in enumerate(q_values):
        if value > top:
            top, ties = value, []
        if value == top:
            ties.append(arm)
    return ties[np.random.randint(len(ties))]


# %%
class GreedyAgent(main_agent.Agent):
    def agent_step(self, reward, observation=None):
        arm = self.last_action
        self.arm_count[arm] += 1
        self.q_values[arm] += (reward - self.q_values[arm]) / self.arm_count[arm]
        self.last_action = argmax(self.q_values)
        return self.last_action


# %%
class EpsilonGreedyAgent(main_agent.Agent):
    def agent_step(self, reward, observation=None):
        arm = self.last_action
        self.arm_count[arm] += 1
        self.q_values[arm] += (reward - self.q_values[arm]) / self.arm_count[arm]
        explores = np.random.random() < self.epsilon
        self.last_action = np.random.randint(len(self.q_values)) if explores else argmax(self.q_values)
        return self.last_action


# %%
class EpsilonGreedyAgentConstantStepsize(main_agent.Agent):
    def agent_step(self, reward, observation=None):
        arm = self.last_action
        self.q_values[arm] += self.step_size * (reward - self.q_values[arm])
        explores = np.random.random() < self.epsilon
        self.last_action = np.random.randint(len(self.q_values)) if explores else argmax(self.q_values)
        return self.last_action


# %%
def mean_rewards(agent_class, runs=2000, steps=1000, **settings):
    totals = np.zeros(steps)
    for _ in range(runs):
        arms = np.random.randn(10)
        agent = agent_class()
        agent.agent_init({"num_actions": 10, **settings})
        arm = agent.agent_start(0)
        for step in range(steps):
            reward = arms[arm] + np.random.randn()
            totals[step] += reward
            arm = agent.agent_step(reward, 0)
    return totals / runs


# %%
plt.plot(mean_rewards(GreedyAgent), label="greedy")
for epsilon in (0.01, 0.1):
    plt.plot(mean_rewards(EpsilonGreedyAgent, epsilon=epsilon), label=f"epsilon {epsilon}")
plt.legend()
plt.show()

# %%
for initial_value, epsilon in ((5.0, 0.0), (0.0, 0.1)):
    settings = {"initial_value": initial_value, "epsilon": epsilon, "step_size": 0.1}
    plt.plot(mean_rewards(EpsilonGreedyAgentConstantStepsize, **settings), label=f"starting at {initial_value}")
plt.legend()
plt.show()

"""Audits of policy iteration on the gridworld: by planning with its model, and by learning from rollouts."""

"""The driver for a `main(env, args)` that plays a bandit, and what the bandit assignments' checks share."""

"""Defaults. An assignment changes them under [course] in its assignment.toml."""

old_gym = False  # as up to Gym 0.25: `reset` gives the state alone, and `step` four values

"""Defaults. An assignment changes them under [course] in its assignment.toml."""

angle_range = 0.2  # CartPole's angle is binned over ± this

"""The trace audit for bandit learners."""

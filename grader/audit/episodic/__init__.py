"""The trace audit for learners that play episodes in a Gymnasium environment."""

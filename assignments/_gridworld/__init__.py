"""What the checks of the four gridworld assignments share."""

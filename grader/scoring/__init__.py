"""From test scores to points, by ReCodEx's rules."""

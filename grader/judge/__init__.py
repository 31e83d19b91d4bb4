"""From evidence to a verdict. Nothing here imports student code."""

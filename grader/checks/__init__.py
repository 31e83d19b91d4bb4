"""The kinds of check, from evidence to a verdict. Nothing here imports student code."""

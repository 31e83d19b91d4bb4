"""Turns an assignment's public tests into data for a handout, by running them on the solution."""

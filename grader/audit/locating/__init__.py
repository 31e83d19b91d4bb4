"""Finds the line at fault, by following a short run of the student's code. It is advice, and comes after the verdict."""

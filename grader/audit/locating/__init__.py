"""Finds the line at fault, by following a short run of the student's code. It comes after the verdict."""

"""Sutton and Barto's figures (second edition), computed by the reference learners."""

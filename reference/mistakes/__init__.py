"""The usual mistakes. Each is defined once, as a `Change`, and fits any learner that has the part that it changes."""

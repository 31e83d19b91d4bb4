"""A handout's tests. They hold what was recorded of the real ones, and none of their code."""

"""Stands in for `gym`."""

from _old_gym import library
from _old_gym.submodules import answer_submodules

globals().update(library.gym_names())
answer_submodules(__name__, library.submodule)

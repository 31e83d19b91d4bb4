"""Stands in for the course's `npfl139`. Each of its submodules offers every name."""

import sys

from _npfl.library import *  # noqa: F403
from _old_gym.submodules import answer_submodules

answer_submodules(__name__, lambda name: sys.modules[__name__])

"""Stands in for the course's `wrappers`."""

from _npfl.library import *  # noqa: F403

"""Environments. They hold no answers, so they may be sent to the student's process."""

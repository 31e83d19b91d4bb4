"""Leads a student's code along a recorded run, by deciding what its random draws give. Only handouts use it."""

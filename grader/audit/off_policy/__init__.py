"""Audits off-policy prediction on FrozenLake."""

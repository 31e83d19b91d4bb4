"""Cuts Python source down to the statements that some names need. It reads code, and never runs any."""

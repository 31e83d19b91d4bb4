"""The course's rules, applied to stored results: deadlines, teams, overrides and the final grade. No code runs here."""

"""Seeded environments. Student processes can read these, so they hold no learner."""

"""The pipeline: runs each test of each submission, and gathers the results into reports."""

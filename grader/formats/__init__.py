"""Renderings of the one result record in `grader.report`."""

"""Packs an assignment, and the grader itself, for another machine: a student's, a platform's or a cluster's."""

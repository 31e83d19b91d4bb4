"""From a notebook, or a file exported from one, to the few statements that grading has to run."""

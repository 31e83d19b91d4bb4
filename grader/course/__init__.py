"""The names and habits that files written for the NPFL122 and NPFL139 courses expect. Runs in the worker."""

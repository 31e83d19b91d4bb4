"""What was handed in: its files, read into memory within stated limits, and which of them is the solution."""

"""What is kept between runs: every attempt, its files and its results, so that only what changed is graded again."""

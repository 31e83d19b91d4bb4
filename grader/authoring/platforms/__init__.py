"""What an exported autograder runs, on the platform's own machine."""

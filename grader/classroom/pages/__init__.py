"""The pages in which staff review a class. They are static files that open from disk."""

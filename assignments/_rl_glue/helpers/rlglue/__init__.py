"""The same modules, under the names that some notebooks import."""

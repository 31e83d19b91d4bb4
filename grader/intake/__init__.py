"""What was handed in: files, folders and archives, read into memory within stated limits."""

"""The files that a class's results go out in: sheets, uploads, pages and feedback."""

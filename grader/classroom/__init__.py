"""A class, from the download to the files that go out."""

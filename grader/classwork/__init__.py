"""A class, from the download to the files that go out. It ties intake, the store and the course's rules together."""

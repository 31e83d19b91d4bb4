"""What is asked: an assignment's settings and checks, loaded from its folder."""

"""The notes with which a recorded test says that its pass shows little. Reports look for them."""

_OTHER_WAY = "your code went another way than the recorded one. That need not be a fault, and grading will tell."
NOT_JUDGED, PARTLY_JUDGED = f"This test was not judged: {_OTHER_WAY}", f"Partly not judged: {_OTHER_WAY}"

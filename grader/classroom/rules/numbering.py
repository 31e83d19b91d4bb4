"""The numbers of each student's attempts. The sheets name attempts by them, so none ever passes to other files."""

from grader.classroom.people.person import Person
from grader.classroom.store.attempts import Attempt
from grader.classroom.store.memory import Numbered


class Numbering:
    def __init__(self, earlier: Numbered) -> None:
        self.given: Numbered = {name: dict(by_student) for name, by_student in earlier.items()}

    def number(self, attempt: Attempt, person: Person, sender: Person) -> int:
        """The one that it has for this person, or else the next. `sender` is a teammate, if it is not their own."""
        name = attempt.work.digest if sender is person else "/".join(attempt.key[1:])
        by_student = self.given.setdefault(attempt.assignment, {})
        if name not in (known := by_student.get(person.id, [])):
            by_student[person.id] = [*known, name]
        return by_student[person.id].index(name) + 1

"""Decides which student each attempt is by. Where that is in doubt, the attempt stands under its own id."""

from collections import defaultdict
from collections.abc import Sequence

from grader.classroom.rules.roster import Roster, Student
from grader.classroom.store.attempts import Attempt

Owner = tuple[str, str, str]


def match_students(attempts: Sequence[Attempt], roster: Roster) -> dict[Owner, Student]:
    """Adds to `roster` the senders that it lacks."""
    senders = {attempt.owner: attempt.sender for attempt in attempts}
    matched: dict[Owner, Student] = {}
    for assignment in dict.fromkeys(owner[0] for owner in senders):
        here = {owner: sender for owner, sender in senders.items() if owner[0] == assignment}
        claims: dict[tuple[str, Student], list[Owner]] = defaultdict(list)
        for owner, sender in here.items():
            by_id = roster.by_platform_id(sender)
            if len(candidates := by_id or roster.by_name(sender)) == 1:
                [student] = candidates
                claims[sender.platform, student].append(owner)
                if by_id:
                    matched[owner] = student
        for (_, student), owners in claims.items():
            if len(owners) == 1:  # two accounts under one name are two people
                matched[owners[0]] = student
        for owner, sender in here.items():
            if owner not in matched:
                ids = dict(zip(("alias", "email"), sender.aliases, strict=False))
                ids |= {sender.platform: sender.student} if sender.platform in ("canvas", "recodex") else {}
                # A number of the platform's own must not pass for a student's who happens to have it.
                taken = any(student.id == sender.student for student in roster.with_id(sender.student))
                own_id = f"{sender.platform} {sender.student}" if taken else sender.student
                matched[owner] = Student(own_id, sender.name, ids, listed=False)
                roster.add(matched[owner])
    return matched

"""Everybody in the class, and whose each stored attempt and each row of a worksheet is."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.classroom.downloads.layouts import Sender
from grader.classroom.people.matching import match
from grader.classroom.people.person import Directory, Person, is_placeholder
from grader.classroom.sheets.worksheet import Participant, Worksheet
from grader.classroom.store.attempts import Account, Attempt

_DIGIT = re.compile(r"\d")
_BLIND_NAME = "Participant"  # what Moodle calls everybody under blind marking


@dataclass(frozen=True)
class Register:
    people: list[Person]  # the roster's in its order, and then the others by id
    directory: Directory
    owners: dict[Account, list[Person]]  # several for a Moodle group
    participants: dict[tuple[str, str], Person]  # by the assignment and Moodle's number
    objections: dict[Person, str]  # why somebody is not taken for a student whom they resemble


def make_register(
    roster: Sequence[Person], attempts: Sequence[Attempt], worksheets: Mapping[str, Worksheet]
) -> Register:
    rows = {
        (assignment, participant.number): _participant_record(assignment, participant)
        for assignment, worksheet in worksheets.items()
        for participant in worksheet.participants
    }
    senders = {attempt.account: attempt.sender for attempt in attempts}
    records: dict[Account, list[Person]] = {}
    for account, sender in senders.items():
        worksheet = worksheets.get(account.assignment) if sender.platform == "moodle" else None
        members = worksheet.participants_behind(sender) if worksheet else []
        records[account] = [rows[account.assignment, member.number] for member in members]
        if members and members[0].number == sender.student and len(members) == 1:
            records[account][0].name = records[account][0].name or _real_name(sender.name)
        if not members:
            records[account] = [_sender_record(account.assignment, sender, unlisted=worksheet is not None)]
    # Those who handed in come first, as first seen, so that a later download changes nobody's id.
    ordered = list(dict.fromkeys([*(record for each in records.values() for record in each), *rows.values()]))
    _drop_made_up_ids(ordered, roster)
    matches = match(ordered, roster)
    others = matches.people[len(roster) :]
    _give_unique_ids(others, roster)
    people = [*roster, *sorted(others, key=lambda person: person.id)]
    person_of = matches.person_of
    return Register(
        people=people,
        directory=Directory(people),
        owners={account: list(dict.fromkeys(person_of[one] for one in each)) for account, each in records.items()},
        participants={key: person_of[record] for key, record in rows.items()},
        objections={person_of[record]: text for record, text in matches.objections.items()},
    )


def _participant_record(assignment: str, participant: Participant) -> Person:
    ids = {f"moodle/{assignment}": [participant.number]} | _by_kind(participant.aliases)
    return Person(participant.number, _real_name(participant.name), ids)


def _sender_record(assignment: str, sender: Sender, unlisted: bool) -> Person:
    """`unlisted` is for a Moodle folder that its worksheet does not explain. Its number may be a group's."""
    if sender.platform == "gradescope":
        ids = _by_kind([sender.student] * (sender.student != sender.name) + list(sender.aliases))
        own_id = next((values[0] for values in ids.values()), sender.name or sender.student)
        return Person(own_id, sender.name, ids)
    kind = {
        "folder": f"folder/{assignment}",
        "moodle": f"moodle folder/{assignment}" if unlisted else f"moodle/{assignment}",
        "canvas": "canvas" if sender.name else f"anonymous/{assignment}",
        "recodex": "recodex",
    }[sender.platform]
    return Person(sender.student, _real_name(sender.name), {kind: [sender.student]} | _by_kind(sender.aliases))


def _by_kind(identifiers: Sequence[str]) -> dict[str, list[str]]:
    real = [text for text in identifiers if not is_placeholder(text)]
    return {"email" if "@" in text else "id": [text] for text in real}


def _drop_made_up_ids(records: Sequence[Person], roster: Sequence[Person]) -> None:
    """An id that is not the roster's tells nothing if several addresses have it, or if it is a word like `auditor`."""
    directory, addresses = Directory(roster), defaultdict(set)
    with_both = [record for record in records if {"id", "email"} <= record.ids.keys()]
    for record in with_both:
        addresses[record.first("id")].add(record.first("email").casefold())
    ids_have_digits = bool(roster) and all(_DIGIT.search(person.id) for person in roster)
    for record in with_both:
        typed = record.first("id")
        made_up = len(addresses[typed]) > 1 or (ids_have_digits and not _DIGIT.search(typed))
        if made_up and not directory.holding("id", typed):
            record.id = record.first("email") if record.id == typed else record.id
            del record.ids["id"]


def _real_name(name: str) -> str:
    return "" if name.rstrip("0123456789 ") == _BLIND_NAME else name


def _give_unique_ids(others: Sequence[Person], roster: Sequence[Person]) -> None:
    """An id names a row in every file and a folder of feedback, so nobody may get one that is taken."""
    taken = {person.id for person in roster} | {value for person in roster for value in person.ids.get("id", [])}
    taken |= {text.lstrip("0") for text in taken if text.isdecimal()}  # as a spreadsheet would have them
    for person in others:
        platform = next(iter(person.ids), "name").partition("/")[0].split()[0]
        wishes = [person.id, *person.ids.get("email", []), f"{platform} {person.id}"]
        free = next((wish for wish in wishes if wish not in taken), None)
        person.id = free or next(text for n in range(2, len(taken) + 3) if (text := f"{wishes[-1]} {n}") not in taken)
        taken.add(person.id)

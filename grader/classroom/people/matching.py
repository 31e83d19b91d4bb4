"""Joins records into people. Two are one person only if an identifier agrees and none conflicts.

A name decides only where no identifier does, and only if nothing shows that two people have it.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from grader.classroom.people.person import Directory, Person, is_folder

_KIND_NAMES = {"id": "student id", "email": "address"}


@dataclass
class Matches:
    people: list[Person]  # the roster's, and then the others
    person_of: dict[Person, Person] = field(default_factory=dict)  # by record
    objections: dict[Person, str] = field(default_factory=dict)  # why a record is not taken for somebody it resembles


def match(records: Sequence[Person], roster: Sequence[Person]) -> Matches:
    """A record is what one platform says of one account. The roster's people gain their records' identifiers."""
    matches, directory = Matches(list(roster)), Directory(roster)
    _join_the_roster(records, directory, matches)
    for record in records:
        if record not in matches.person_of:
            _join_by_identifier(record, directory, matches)
    _join_by_name(matches)
    return matches


def _join_the_roster(records: Sequence[Person], directory: Directory, matches: Matches) -> None:
    claims: dict[Person, list[Person]] = defaultdict(list)
    for record in records:
        holders = [found for kind, value in record.identifiers() if (found := directory.holding(kind, value))]
        holders = holders or _by_canvas_id_and_name(record, directory)
        if not holders:
            continue
        candidates = set.intersection(*holders)
        if len(candidates) != 1:
            labels = sorted(person.label for person in set.union(*holders))
            matches.objections[record] = f"It could be {' or '.join(labels)}."
        elif objection := _objection(record, person := candidates.pop(), directory):
            matches.objections[record] = objection
        else:
            claims[person].append(record)
    for person, claimants in claims.items():
        for record in claimants:
            if _is_contested(record, person, claimants):
                matches.objections[record] = f"Several accounts have an id of {person.label}."
            else:
                matches.person_of[record] = person
    for record, person in matches.person_of.items():
        person.absorb(record)
        directory.index(person)


def _by_canvas_id_and_name(record: Person, directory: Directory) -> list[set[Person]]:
    """A roster's plain `id` column may hold Canvas's ids. The name has to bear that out."""
    if "canvas" not in record.ids:
        return []
    found = directory.holding("id", record.first("canvas")) & directory.with_name(record.name)
    return [found] if found else []


def _objection(record: Person, person: Person, directory: Directory) -> str:
    if kinds := [kind for kind in record.conflicts_with(person) if not is_folder(kind)]:
        what = _KIND_NAMES.get(kinds[0], f"{kinds[0].partition('/')[0]} id")
        return f"Its {what} is {record.first(kinds[0])}, and that of {person.label} is {person.first(kinds[0])}."
    # Students type their own ids into some platforms, so an id alone must not outweigh the name.
    agreeing = {kind for kind, value in record.identifiers() if person.holds(kind, value)}
    if agreeing == {"id"} and not any(person.holds("other", value) for value in record.ids.get("email", [])):
        named = directory.with_name(record.name)
        if (person.name and named and person not in named) or not person.could_be_called(record.name):
            return f"It has the id of {person.label}, but another name."
    return ""


def _is_contested(record: Person, person: Person, claimants: list[Person]) -> bool:
    """Of two accounts that differ, only one that the roster vouches for in that respect is theirs for certain."""
    return any(not person.holds(kind, record.first(kind)) for one in claimants for kind in record.conflicts_with(one))


def _join_by_identifier(record: Person, directory: Directory, matches: Matches) -> None:
    holders = {person for kind, value in record.identifiers() for person in directory.holding(kind, value)}
    candidates = [
        person
        for person in holders
        if not (person.on_roster and record in matches.objections)
        and not record.conflicts_with(person)
        and not _objection(record, person, directory)
    ]
    if len(candidates) == 1:
        [person] = candidates
    else:
        person = Person(record.id, record.name)
        matches.people.append(person)
    person.absorb(record)
    directory.index(person)
    matches.person_of[record] = person


def _join_by_name(matches: Matches) -> None:
    objected = {matches.person_of[record] for record in matches.objections}
    joined: dict[Person, Person] = {}
    for namesakes in _groups_of_one_name(matches.people):
        if sum(person.on_roster for person in namesakes) > 1 or _includes_two_people(namesakes):
            continue
        # Two folders of one download may well be one student's, but only an instructor can say which counts.
        clear = [
            person
            for person in namesakes
            if person.on_roster or not (person in objected or any(map(person.conflicts_with, namesakes)))
        ]
        for person in clear[1:]:
            clear[0].absorb(person)
            joined[person] = clear[0]
    matches.people = [person for person in matches.people if person not in joined]
    matches.person_of = {record: joined.get(person, person) for record, person in matches.person_of.items()}


def _includes_two_people(namesakes: list[Person]) -> bool:
    pairs = itertools.combinations(namesakes, 2)
    return any(not is_folder(kind) for one, other in pairs for kind in one.conflicts_with(other))


def _groups_of_one_name(people: Sequence[Person]) -> Iterator[list[Person]]:
    """Each group is in the order of `people`."""
    places = {person: place for place, person in enumerate(people)}
    spellings = {person: person.spellings for person in people}
    bearers: dict[str, list[Person]] = defaultdict(list)
    for person in people:
        for spelling in spellings[person]:
            bearers[spelling].append(person)
    while bearers:
        group, waiting = set(), bearers.popitem()[1]
        while waiting:
            group.add(person := waiting.pop())
            waiting += [other for spelling in spellings[person] for other in bearers.pop(spelling, [])]
        if len(group) > 1:
            yield sorted(group, key=places.__getitem__)

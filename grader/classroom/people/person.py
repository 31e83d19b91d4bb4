"""A person, the identifiers that they go by, and a directory to find them in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from grader.text import folded

# The kinds of identifier are the roster's columns: id, sis, login, email, recodex, github, canvas and other.
# Those that hold within one assignment only are named "moodle/NAME", "anonymous/NAME" and "folder/NAME".
_PLACEHOLDER = re.compile(r"0*|x+|na|none|null|nil|tba|tbd|unknown|missing|noid")


@dataclass(eq=False)
class Person:
    id: str  # in every file that we write; unique in the class
    name: str = ""
    ids: dict[str, list[str]] = field(default_factory=dict)  # by kind
    on_roster: bool = False

    @property
    def label(self) -> str:
        return f"{self.id} ({self.name})" if self.name else self.id

    @property
    def all_ids(self) -> list[str]:
        return list(dict.fromkeys([self.id, *(value for _, value in self.identifiers())]))

    @property
    def spellings(self) -> set[str]:
        """`Jan Novák` is `novakjan` to Canvas and `novak-jan` to ReCodEx. A folder may be named after its owner."""
        named_by_folder = any(is_folder(kind) for kind in self.ids)
        words = words_of(self.name or (self.id if named_by_folder else ""))
        return {"".join(words[start:] + words[:start]) for start in range(len(words))}

    def identifiers(self) -> Iterator[tuple[str, str]]:
        return ((kind, value) for kind, values in self.ids.items() for value in values)

    def first(self, kind: str) -> str:
        return next(iter(self.ids.get(kind, [])), "")

    def holds(self, kind: str, value: str) -> bool:
        return any(_comparable(kind, own) and _plain(value) == _plain(text) for own, text in self.identifiers())

    def conflicts_with(self, other: "Person") -> list[str]:
        """The kinds of identifier that both have, and in which they differ."""
        return [kind for kind in self.ids if kind in other.ids and not self._shares(kind, other)]

    def could_be_called(self, name: str) -> bool:
        """Names vary, so only one that has nothing in common with theirs is ruled out."""
        own, given = words_of(self.name), words_of(name)
        return not own or not given or bool(set(own) & set(given)) or bool(self.spellings & Person("", name).spellings)

    def absorb(self, record: "Person") -> None:
        self.name = self.name or record.name
        for kind, value in record.identifiers():
            if value not in self.ids.setdefault(kind, []):
                self.ids[kind].append(value)

    def _shares(self, kind: str, other: "Person") -> bool:
        if is_folder(kind):  # `ada` and `Ada` side by side are two folders
            return not set(self.ids[kind]).isdisjoint(other.ids[kind])
        if any(other.holds(kind, value) for value in self.ids[kind]):
            return True
        return any(self.holds(kind, value) for value in other.ids[kind])


class Directory:
    def __init__(self, people: Iterable[Person] = ()) -> None:
        self._by_value: dict[str, set[tuple[str, str, Person]]] = defaultdict(set)
        self._by_name: dict[str, set[Person]] = defaultdict(set)
        for person in people:
            self.index(person)

    def index(self, person: Person) -> None:
        """Call it again when the person has gained identifiers."""
        for kind, value in (("own", person.id), *person.identifiers()):
            self._by_value[_plain(value)].add((kind, value, person))
        for spelling in person.spellings:
            self._by_name[spelling].add(person)

    def holding(self, kind: str, value: str) -> set[Person]:
        """Spreadsheets drop leading zeros, so 7 finds 007 where there is no 7."""
        entries = [(own, text, person) for own, text, person in self._entries(value) if _comparable(kind, own)]
        found = [(text, person) for _, text, person in entries]
        if is_folder(kind):  # a Canvas id is the last thing that a folder is named after, unless the roster goes by it
            likelier = [
                (text, person)
                for own, text, person in entries
                if own != "canvas" or (person.on_roster and person.id == text)
            ]
            found = likelier or found
        return {person for text, person in found if text == value} or {person for _, person in found}

    def with_id(self, text: str) -> set[Person]:
        """For an id that an instructor typed. The ids in our own files come first."""
        own = {(value, person) for kind, value, person in self._entries(text) if kind == "own"}
        exact = {person for value, person in own if value == text}
        # With Canvas's export as the roster, one student's own id may be another's student number.
        if any(person.first("canvas") != text for person in exact):
            return exact
        return exact | self.holding("id", text) or self.holding("folder", text) or {person for _, person in own}

    def with_name(self, name: str) -> set[Person]:
        return self._by_name.get("".join(words_of(name)), set())

    def _entries(self, value: str) -> set[tuple[str, str, Person]]:
        return self._by_value.get(_plain(value), set())


def is_placeholder(text: str) -> bool:
    """What people type when a form insists on an id, such as `N/A` or `0`."""
    return bool(_PLACEHOLDER.fullmatch("".join(words_of(text))))


def is_folder(kind: str) -> bool:
    return kind.partition("/")[0] == "folder"


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(name))


def _plain(value: str) -> str:
    return value.lstrip("0") if value.isdecimal() else value.casefold()


def _comparable(kind: str, other: str) -> bool:
    """A platform's own number may equal anybody's student number by chance, so it is compared only with its like."""
    kinds = {kind.partition("/")[0], other.partition("/")[0]}
    if kind == other:
        return True
    if kinds & {"own", "moodle", "moodle folder"}:
        return False
    if kinds & {"anonymous", "canvas"}:
        return "other" in kinds or (is_folder(kind) and other == "canvas")
    return True

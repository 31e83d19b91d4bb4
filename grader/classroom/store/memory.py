"""What the store remembers of a class besides its attempts. Its JSON is part of the store's format."""

from msgspec import Struct

from grader.classroom.sheets.worksheet import Worksheet

Numbered = dict[str, dict[str, list[str]]]  # by assignment and student: the attempts, in the order of their numbers


class CoursePlace(Struct, frozen=True):
    relative: str  # to the results' folder, so that the two can move together
    absolute: str
    digest: str  # of its content, to know it again elsewhere


class PublishedGrade(Struct, frozen=True, array_like=True):
    """A grade as the outputs last gave it, and what it rested on."""

    assignment: str
    person: str
    name: str
    points: str  # as shown, such as "3 +1 / 4" or "withheld"
    attempt: tuple[str, str, str, str] | None  # the key of the one that counted
    rules: dict[str, str]  # each of the course's rules that bore on it


class Lookalike(Struct, frozen=True, array_like=True):
    key: tuple[str, str, str, str]  # an attempt's, which changes with its files
    shared_lines: dict[str, list[int]]  # by file; in a notebook they count through all its code cells


class Likeness(Struct, frozen=True):
    """One group of attempts, or two that are alike. In a group, only names, strings, comments and layout differ."""

    groups: list[list[Lookalike]]
    share: float  # of the smaller one's uncommon code; 1 for a single group


class Memory(Struct, frozen=True):
    course: CoursePlace | None = None
    tables: dict[str, str] = {}  # by assignment: the name of its table in the course file
    secret: str = ""  # a fingerprint
    worksheets: dict[str, Worksheet] = {}  # by assignment
    first_uploads: dict[str, dict[str, str]] = {}  # by assignment: the grades first written into its worksheet
    download_doubts: dict[str, list[str]] = {}  # by assignment, from its last download
    likenesses: dict[str, list[Likeness]] = {}  # by assignment, from its last run with --similarity
    numbered: Numbered = {}
    published: list[PublishedGrade] | None = None  # None in a store that is new, or was of format 1
    from_format_1: bool = False  # until its first run; that format did not record the course

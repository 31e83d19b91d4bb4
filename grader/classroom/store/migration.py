"""Brings a store of format 1 to format 2, which adds the checksums and the memory."""

import sqlite3

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.store import tables
from grader.classroom.store.attempts import Attempt, Grading
from grader.classroom.store.memory import Memory


class _Rank(Struct):
    latest: bool


def from_format_1(connection: sqlite3.Connection) -> None:
    """Its outcomes are dropped: they were kept under that version's code, so no run could use them."""
    sources = connection.execute("SELECT name, source FROM assignments").fetchall()
    attempts = connection.execute("SELECT id, student, work, attempt FROM attempts").fetchall()
    gradings = connection.execute("SELECT id, attempt, grading FROM gradings ORDER BY id").fetchall()
    for table in ("assignments", "outcomes", "gradings", "attempts"):
        connection.execute(f"DROP TABLE {table}")
    tables.create(connection)
    for name, source in sources:
        tables.put(connection, "assignments", name, source)
    for number, student, work, text in attempts:
        attempt = msgspec.json.decode(text, type=Attempt)
        if (attempt.sender.student, attempt.work.digest) != (student, work):
            raise tables.Damaged("a row of its attempts has changed")
        # Format 1 knew only which attempt came in the last download.
        download = int(msgspec.json.decode(text, type=_Rank).latest)
        tables.put(connection, "attempts", number, tables.as_json(replace(attempt, download=download)))
    secret = ""
    for number, attempt_number, text in gradings:
        secret = msgspec.json.decode(text, type=Grading).basis.secret
        tables.put(connection, "gradings", number, attempt_number, text)
    tables.put(connection, "memory", 1, tables.as_json(Memory(secret=secret, from_format_1=True)))

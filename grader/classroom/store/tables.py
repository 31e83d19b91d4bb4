"""The store's tables. Files are kept under their SHA-256 and every other row with a checksum, so damage shows."""

import hashlib
import sqlite3

import msgspec
from msgspec import Struct

from grader.classroom.store.basis import digest_of

# Each has the checksum of these columns as its last.
CHECKED = {
    "assignments": "name TEXT PRIMARY KEY, source TEXT NOT NULL",
    "outcomes": "key TEXT PRIMARY KEY, outcomes TEXT NOT NULL",
    "curves": "key TEXT PRIMARY KEY, curves BLOB NOT NULL",  # compressed, under the key of their outcomes
    "attempts": "id INTEGER PRIMARY KEY, attempt TEXT NOT NULL",
    "gradings": "id INTEGER PRIMARY KEY, attempt INTEGER NOT NULL REFERENCES attempts, grading TEXT NOT NULL",
    "memory": "id INTEGER PRIMARY KEY, memory TEXT NOT NULL",
}


class Damaged(Exception):
    """The store does not hold what was written to it."""


class Manifest(Struct, omit_defaults=True):
    files: dict[str, str]  # their digests
    refusal: str | None = None
    unreadable: bool = False


def create(connection: sqlite3.Connection) -> None:
    connection.execute("CREATE TABLE IF NOT EXISTS files (digest TEXT PRIMARY KEY, content BLOB NOT NULL)")
    connection.execute("CREATE TABLE IF NOT EXISTS works (digest TEXT PRIMARY KEY, manifest TEXT NOT NULL)")
    for table, columns in CHECKED.items():
        connection.execute(f"CREATE TABLE {table} ({columns}, checksum TEXT NOT NULL)")
    connection.execute("CREATE INDEX gradings_of_attempt ON gradings (attempt)")


def put(connection: sqlite3.Connection, table: str, *values: str | int | bytes) -> None:
    marks = ", ".join("?" * (len(values) + 1))
    connection.execute(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", (*values, digest_of(*values)))


def verify(connection: sqlite3.Connection) -> None:
    for table in CHECKED:
        for *values, checksum in connection.execute(f"SELECT * FROM {table}"):
            if digest_of(*values) != checksum:
                raise Damaged(f"a row of its {table} has changed")
    files = set()
    for digest, content in connection.execute("SELECT digest, content FROM files"):
        if hashlib.sha256(content).hexdigest() != digest:
            raise Damaged("a student's file has changed")
        files.add(digest)
    for digest, text in connection.execute("SELECT digest, manifest FROM works"):
        manifest = msgspec.json.decode(text, type=Manifest)
        if digest_of(manifest) != digest or not files.issuperset(manifest.files.values()):
            raise Damaged("a submission's list of files has changed")


def as_json(record: object) -> str:
    return msgspec.json.encode(record).decode()

"""Opens the store's SQLite file: its format, and the lock that keeps a second grader waiting."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from grader.errors import CannotGrade

FILE_NAME = "results.sqlite"
FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"rlgr")
_TABLES = (
    "assignments (name TEXT PRIMARY KEY, source TEXT NOT NULL)",
    "files (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
    "works (digest TEXT PRIMARY KEY, manifest TEXT NOT NULL)",
    "outcomes (key TEXT PRIMARY KEY, outcomes TEXT NOT NULL)",
    """attempts (
        id INTEGER PRIMARY KEY, assignment TEXT NOT NULL, platform TEXT NOT NULL, student TEXT NOT NULL,
        work TEXT NOT NULL REFERENCES works, attempt TEXT NOT NULL, UNIQUE (assignment, platform, student, work)
    )""",
    "gradings (id INTEGER PRIMARY KEY, attempt INTEGER NOT NULL REFERENCES attempts, grading TEXT NOT NULL)",
)


@contextmanager
def connect(folder: Path, create: bool) -> Iterator[sqlite3.Connection]:
    """Whatever is not committed on leaving, or when the process dies, is rolled back."""
    path = folder / FILE_NAME
    if create:
        folder.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)  # it holds everybody's code and the hidden tests' details
    elif not path.is_file():
        raise CannotGrade(f"{folder} holds no results. Run `rlgrade grade PATH` first, or name the folder with --out.")
    try:
        with closing(sqlite3.connect(path, timeout=0.2)) as connection:
            _lock(connection, folder)
            _prepare(connection, path)
            yield connection
    except sqlite3.DatabaseError as error:
        raise CannotGrade(f"Cannot use {path}: {error}. Once that is mended, run the same command again.") from error


def _lock(connection: sqlite3.Connection, folder: Path) -> None:
    notice = f"Waiting for another rlgrade that is using {folder}.\n"
    while True:
        try:
            connection.execute("BEGIN EXCLUSIVE")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            sys.stderr.write(notice)
            notice = ""
    # Only now: two waiting graders would otherwise each keep a shared lock, and wait for ever.
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        for table in _TABLES:
            connection.execute(f"CREATE TABLE {table}")
        connection.execute("CREATE INDEX gradings_of_attempt ON gradings (attempt)")
        connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT}")
    connection.commit()
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise CannotGrade(f"{path} is some other program's database. Choose another --out.")
    if (found := connection.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
        raise CannotGrade(f"{path} has format {found}, and this rlgrade reads format {FORMAT}. Upgrade rlgrade.")

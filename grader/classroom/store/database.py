"""Opens the store's SQLite file: the lock that keeps a second grader waiting, and the check that nothing is damaged."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from grader.classroom.store import tables
from grader.classroom.store.migration import from_format_1
from grader.errors import CannotGrade

FILE_NAME = "results.sqlite"
FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"rlgr")
_RESTORE = "Nothing was changed. Restore it from a backup, or grade the downloads again into another --out."
_DAMAGE = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, None


def has_store(folder: Path) -> bool:
    return (folder / FILE_NAME).is_file()


@contextmanager
def connect(folder: Path, create: bool) -> Iterator[sqlite3.Connection]:
    """Whatever is not committed on leaving, or when the process dies, is rolled back. So is a migration."""
    path = folder / FILE_NAME
    if not has_store(folder):
        if _has_outputs(folder):
            raise CannotGrade(f"{folder} holds results, but {FILE_NAME} is gone from it. {_RESTORE}")
        if not create:
            raise _no_results(folder)
        folder.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    try:
        with closing(sqlite3.connect(path, timeout=0.2)) as connection:
            _lock(connection, folder)
            _prepare(connection, path)
            with suppress(PermissionError):  # a colleague's file
                path.chmod(path.stat().st_mode & 0o700)  # it holds everybody's code and the hidden tests' details
            yield connection
    except (tables.Damaged, sqlite3.DatabaseError) as error:
        if getattr(error, "sqlite_errorcode", None) in _DAMAGE:
            raise CannotGrade(f"{path} is damaged: {error}. {_RESTORE}") from error
        raise CannotGrade(f"Cannot use {path}: {error}. Once that is mended, run the same command again.") from error


def _has_outputs(folder: Path) -> bool:
    return (folder / "results.json").exists() or any(folder.glob("feedback/*/*.json"))


def _no_results(folder: Path) -> CannotGrade:
    return CannotGrade(f"{folder} holds no results. Run `rlgrade grade PATH` first, or name the folder with --out.")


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
        except UnicodeError as error:  # SQLite's complaint quotes the damaged bytes
            raise tables.Damaged("its list of tables cannot be read") from error
    # Only now: two waiting graders would otherwise each keep a shared lock, and wait for ever.
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    try:
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            _create(connection, path)
        if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise CannotGrade(f"{path} is some other program's database. Choose another --out.")
        [found] = connection.execute("PRAGMA user_version").fetchone()
        if found not in (1, FORMAT):
            raise CannotGrade(f"{path} has format {found}, and this rlgrade reads format {FORMAT}. Upgrade rlgrade.")
        if (verdict := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise tables.Damaged(" ".join(verdict.split()))
        if found == 1:
            from_format_1(connection)
            connection.execute(f"PRAGMA user_version = {FORMAT}")
        tables.verify(connection)
    except (msgspec.MsgspecError, UnicodeError, TypeError) as error:
        raise tables.Damaged(f"a record cannot be read ({error})") from error


def _create(connection: sqlite3.Connection, path: Path) -> None:
    if _has_outputs(path.parent):
        raise CannotGrade(f"{path} is empty, though the files beside it show results. {_RESTORE}")
    tables.create(connection)
    connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT}")
    connection.commit()

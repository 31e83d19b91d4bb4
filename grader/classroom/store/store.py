"""The results store. Outcomes are kept as they come, so a run resumes; a run's attempts are recorded all or none."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.downloads.teams import listed_ids
from grader.classroom.store.attempts import Attempt, Grading, Work
from grader.classroom.store.basis import digest_of
from grader.classroom.store.database import connect
from grader.grading.job import Outcome
from grader.submission.submission import Submission

_THIS_ATTEMPT = "SELECT id FROM attempts WHERE (assignment, platform, student, work) = (?, ?, ?, ?)"


class _Manifest(Struct, omit_defaults=True):
    files: dict[str, str]  # their digests
    refusal: str | None = None
    unreadable: bool = False


@contextmanager
def open_store(folder: Path, create: bool) -> Iterator["Store"]:
    with connect(folder, create) as connection:
        yield Store(connection)


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def keep_files(self, submission: Submission) -> Work:
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in sorted(submission.files.items())}
        manifest = _Manifest(digests, submission.refusal, submission.unreadable)
        digest = digest_of(manifest)
        if self._db.execute("INSERT OR IGNORE INTO works VALUES (?, ?)", (digest, _json(manifest))).rowcount:
            contents = ((digests[name], content) for name, content in submission.files.items())
            self._db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?)", contents)
        return Work(digest, listed_ids(submission))

    def submission(self, work: Work) -> Submission:
        [text] = self._db.execute("SELECT manifest FROM works WHERE digest = ?", [work.digest]).fetchone()
        manifest = msgspec.json.decode(text, type=_Manifest)
        files = {
            name: self._db.execute("SELECT content FROM files WHERE digest = ?", [digest]).fetchone()[0]
            for name, digest in manifest.files.items()
        }
        return Submission("", files, refusal=manifest.refusal, unreadable=manifest.unreadable)

    def keep_outcomes(self, key: str, outcomes: list[Outcome]) -> None:
        self._db.execute("INSERT OR REPLACE INTO outcomes VALUES (?, ?)", (key, _json(outcomes)))
        self._db.commit()

    def outcomes(self, key: str) -> list[Outcome] | None:
        row = self._db.execute("SELECT outcomes FROM outcomes WHERE key = ?", [key]).fetchone()
        return msgspec.json.decode(row[0], type=list[Outcome]) if row else None

    def sources(self) -> dict[str, str]:
        """Where each graded assignment was loaded from."""
        return dict(self._db.execute("SELECT name, source FROM assignments ORDER BY name"))

    def attempts(self) -> list[Attempt]:
        rows = self._db.execute(
            """SELECT attempts.attempt, grading FROM attempts JOIN gradings
            ON gradings.id = (SELECT max(id) FROM gradings WHERE gradings.attempt = attempts.id) ORDER BY attempts.id"""
        )
        attempts = (
            replace(msgspec.json.decode(attempt, type=Attempt), grading=msgspec.json.decode(grading, type=Grading))
            for attempt, grading in rows
        )
        return [attempt for attempt in attempts if not attempt.withdrawn]

    def history(self, attempt: Attempt) -> list[Grading]:
        query = f"SELECT grading FROM gradings WHERE attempt = ({_THIS_ATTEMPT}) ORDER BY id"
        return [msgspec.json.decode(text, type=Grading) for [text] in self._db.execute(query, attempt.key)]

    def record(self, sources: Mapping[str, str], known: Iterable[Attempt], attempts: Iterable[Attempt]) -> None:
        """Adds what is new in `attempts`, compared with the `known` ones. No grading is ever replaced."""
        before = {attempt.key: attempt for attempt in known}
        self._db.executemany("INSERT OR REPLACE INTO assignments VALUES (?, ?)", sources.items())
        for attempt in attempts:
            earlier = before.get(attempt.key)
            if attempt != earlier:
                self._db.execute(
                    """INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?)
                    ON CONFLICT (assignment, platform, student, work) DO UPDATE SET attempt = excluded.attempt""",
                    (*attempt.key, _json(replace(attempt, grading=None))),
                )
            if earlier is None or attempt.grading != earlier.grading:
                insert = f"INSERT INTO gradings VALUES (NULL, ({_THIS_ATTEMPT}), ?)"
                self._db.execute(insert, (*attempt.key, _json(attempt.grading)))
        self._db.commit()


def _json(record: object) -> str:
    return msgspec.json.encode(record).decode()

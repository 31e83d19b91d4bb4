"""The results store. Outcomes are kept as they come, so a run resumes; a run's attempts are recorded all or none."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.classroom.downloads.teams import listed_ids
from grader.classroom.store.attempts import Attempt, Grading, Work
from grader.classroom.store.basis import digest_of, outcome_key
from grader.classroom.store.database import connect
from grader.classroom.store.memory import Memory
from grader.classroom.store.tables import Manifest, as_json, put
from grader.grading.job import Outcome
from grader.report import Curve, Report
from grader.submission.submission import Submission


@contextmanager
def open_store(folder: Path, create: bool) -> Iterator["Store"]:
    with connect(folder, create) as connection:
        yield Store(connection)


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        rows = connection.execute("SELECT id, attempt FROM attempts ORDER BY id")
        self._attempts = {number: msgspec.json.decode(text, type=Attempt) for number, text in rows}
        self._numbers = {attempt.key: number for number, attempt in self._attempts.items()}
        last = "SELECT attempt, grading FROM gradings WHERE id IN (SELECT max(id) FROM gradings GROUP BY attempt)"
        for number, text in connection.execute(last):
            self._attempts[number] = replace(self._attempts[number], grading=msgspec.json.decode(text, type=Grading))
        for number, attempt in self._attempts.items():
            if attempt.sender.late:
                self._attempts[number] = replace(attempt, first_graded=self.history(attempt)[0].time)

    def keep_files(self, submission: Submission) -> Work:
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in sorted(submission.files.items())}
        manifest = Manifest(digests, submission.refusal, submission.unreadable)
        digest = digest_of(manifest)
        if self._db.execute("INSERT OR IGNORE INTO works VALUES (?, ?)", (digest, as_json(manifest))).rowcount:
            contents = ((digests[name], content) for name, content in submission.files.items())
            self._db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?)", contents)
        return Work(digest, listed_ids(submission))

    def submission(self, work: Work) -> Submission:
        [text] = self._db.execute("SELECT manifest FROM works WHERE digest = ?", [work.digest]).fetchone()
        manifest = msgspec.json.decode(text, type=Manifest)
        files = {
            name: self._db.execute("SELECT content FROM files WHERE digest = ?", [digest]).fetchone()[0]
            for name, digest in manifest.files.items()
        }
        return Submission("", files, refusal=manifest.refusal, unreadable=manifest.unreadable)

    def keep_outcomes(self, key: str, outcomes: list[Outcome]) -> None:
        put(self._db, "outcomes", key, as_json(outcomes))
        self._db.commit()

    def forget_outcomes(self, key: str) -> None:
        self._db.execute("DELETE FROM outcomes WHERE key = ?", [key])

    def outcomes(self, key: str) -> list[Outcome] | None:
        row = self._db.execute("SELECT outcomes FROM outcomes WHERE key = ?", [key]).fetchone()
        return msgspec.json.decode(row[0], type=list[Outcome]) if row else None

    def keep_curves(self, key: str, curves: Mapping[str, Curve]) -> None:
        """By test. They are most of a result's size and only pages show them, so they are read only to write one."""
        put(self._db, "curves", key, zlib.compress(msgspec.json.encode(curves), level=1))

    def report_with_curves(self, attempt: Attempt) -> Report:
        assert attempt.grading
        key = outcome_key(attempt.grading.basis, attempt.work.digest)
        row = self._db.execute("SELECT curves FROM curves WHERE key = ?", [key]).fetchone()
        curves = msgspec.json.decode(zlib.decompress(row[0]), type=dict[str, Curve]) if row else {}
        results = [replace(each, curve=curves.get(each.test_name)) for each in attempt.report.test_results]
        return replace(attempt.report, test_results=results)

    def sources(self) -> dict[str, str]:
        """Where each graded assignment was loaded from."""
        return dict(self._db.execute("SELECT name, source FROM assignments ORDER BY name"))

    def memory(self) -> Memory:
        row = self._db.execute("SELECT memory FROM memory").fetchone()
        return msgspec.json.decode(row[0], type=Memory) if row else Memory()

    def attempts(self) -> list[Attempt]:
        """Those that count, as first seen."""
        return [attempt for attempt in self._attempts.values() if not attempt.withdrawn]

    def history(self, attempt: Attempt) -> list[Grading]:
        query = "SELECT grading FROM gradings WHERE attempt = ? ORDER BY id"
        rows = self._db.execute(query, [self._numbers.get(attempt.key)])
        return [msgspec.json.decode(text, type=Grading) for [text] in rows]

    def record(self, sources: Mapping[str, str], attempts: Iterable[Attempt], memory: Memory) -> None:
        """`attempts` are all that count now, so any other is withdrawn. No grading is ever replaced."""
        for name, source in sources.items():
            put(self._db, "assignments", name, source)
        current = {attempt.key: attempt for attempt in attempts}
        withdrawn = [replace(each, withdrawn=True) for each in self.attempts() if each.key not in current]
        for attempt in (*current.values(), *withdrawn):
            self._record_attempt(attempt)
        put(self._db, "memory", 1, as_json(memory))
        self._db.commit()

    def _record_attempt(self, attempt: Attempt) -> None:
        number = self._numbers.setdefault(attempt.key, next(reversed(self._attempts), 0) + 1)
        earlier = self._attempts.get(number)
        if attempt != earlier:
            put(self._db, "attempts", number, as_json(replace(attempt, grading=None, first_graded=None)))
        if earlier is None or attempt.grading != earlier.grading:
            [next_id] = self._db.execute("SELECT coalesce(max(id), 0) + 1 FROM gradings").fetchone()
            put(self._db, "gradings", next_id, number, as_json(attempt.grading))
        self._attempts[number] = attempt

"""Writes the pages of every submission and every finding. A page is written again only if what it shows has changed."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.classroom.outputs import feedback
from grader.classroom.outputs.folder import private_folder, write_whole
from grader.classroom.pages import arithmetic, rendering, words
from grader.classroom.pages.findings import Finding, by_student
from grader.classroom.pages.override_row import override_row
from grader.classroom.rules.decisions import overrides_form
from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.reckoning import Reckoning
from grader.classroom.rules.standings import Standing
from grader.classroom.store.basis import digest_of
from grader.classroom.store.store import Store
from grader.own_code import code_digest
from grader.report import Report
from grader.reports import pages

_ROOT = "../../../"  # from a staff page to the results' folder
_STAMP = "<!-- rlgrade "  # begins a staff page, and is followed by a digest of all that it shows


def write_pages(out: Path, book: Gradebook, findings: Sequence[Finding], store: Store) -> None:
    private_folder(out / rendering.REVIEW_FOLDER)
    writer = _Writer(out, book, store)
    similar = by_student(findings)
    for standing in book.standings:
        writer.write_submission(standing, similar.get((standing.assignment, standing.person.id), []))
    for finding in findings:
        writer.write_finding(finding)
    writer.remove_other_pages()


class _Writer:
    """Paths are strings here: with tens of thousands of them, `Path` would be a large part of an unchanged regrade."""

    def __init__(self, out: Path, book: Gradebook, store: Store) -> None:
        self._out = out
        self._book = book
        self._store = store
        self._titles = words.titles_of(book)
        self._form = overrides_form(book.course)
        self._shared = _digest(code_digest(), book.course.title, bool(book.course.path), book.course.sheets, self._form)
        self._current: set[str] = set()

    def write_submission(self, standing: Standing, findings: Sequence[Finding]) -> None:
        """The staff's page goes first and comes back last, so where it is up to date, the student's is too."""
        title, similar = self._titles[standing.assignment], [(each.path, each.degree, each.names) for each in findings]
        stamp = self._stamp(title, similar, _facts(standing))
        path = self._keep(rendering.submission_path(standing))
        students_path = f"{self._out}/{feedback.feedback_path(standing)}.html"
        if _begins_with(path, stamp) and (not standing.grade or os.path.exists(students_path)):
            return
        Path(path).unlink(missing_ok=True)
        files = {each.number: self._store.submission(each.attempt.work).files for each in standing.reckonings}
        reports = {each.number: self._store.report_with_curves(each.attempt) for each in standing.reckonings}
        if standing.grade:
            write_whole(Path(students_path), _students_page(standing, title, files, reports), private=False)
        page = rendering.render(
            "submission",
            _ROOT,
            course=self._book.course,
            title=title,
            standing=standing,
            arithmetic=arithmetic,
            files=files,
            reports=reports,
            findings=findings,
            row=override_row(standing, self._form),
            students_page=feedback.feedback_path(standing) + ".html",
        )
        write_whole(Path(path), stamp + page)

    def write_finding(self, finding: Finding) -> None:
        title, path = self._titles[finding.assignment], self._keep(finding.path)
        people = [[(each.person.id, each.person.name, each.grade) for each in side.standings] for side in finding.sides]
        work = [(side.attempt.work, side.attempt.report, side.shared_lines) for side in finding.compared]
        stamp = self._stamp(title, finding.degree, people, work)
        if not _begins_with(path, stamp):
            files = [self._store.submission(side.attempt.work).files for side in finding.compared]
            page = rendering.render(
                "similar", _ROOT, course=self._book.course, title=title, finding=finding, files=files
            )
            write_whole(Path(path), stamp + page)

    def remove_other_pages(self) -> None:
        """Those of withdrawn work, or of findings that no longer hold. Files that are not ours stay."""
        for folder, _, names in os.walk(f"{self._out}/{rendering.REVIEW_FOLDER}"):
            for path in (f"{folder}/{name}" for name in names):
                if os.path.normpath(path) not in self._current and _begins_with(path, _STAMP):
                    os.unlink(path)

    def _keep(self, page: str) -> str:
        path = os.path.normpath(f"{self._out}/{page}")
        self._current.add(path)
        return path

    def _stamp(self, *shown: object) -> str:
        return f"{_STAMP}{_digest(self._shared, *shown)} -->\n"


def _students_page(
    standing: Standing, title: str, files: Mapping[int, Mapping[str, bytes]], reports: Mapping[int, Report]
) -> str:
    """`files` and `reports` are by the attempt's number. A teammate's files are not this student's to read."""
    report, shown = replace(feedback.course_report(standing), assignment_title=title), standing.shown
    if shown:
        report = replace(report, test_results=reports[shown.number].test_results)
    own_files = files[shown.number] if shown and shown.own else {}
    return pages.render(report.for_student(), own_files, standing.person.name)


def _facts(standing: Standing) -> object:
    """All that a standing holds, less which download last had an attempt: a new download changes that for everybody."""

    def of_attempt(reckoning: Reckoning) -> object:
        attempt = reckoning.attempt
        return vars(reckoning) | {"attempt": (attempt.sender, attempt.work, attempt.grading)}

    return vars(standing) | {
        "reckonings": [of_attempt(each) for each in standing.reckonings],
        "counted": standing.counted and standing.counted.number,
    }


def _digest(*parts: object) -> str:
    return digest_of(msgspec.msgpack.encode(parts, enc_hook=str))


def _begins_with(path: str, text: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as page:
            return page.read(len(text)) == text.encode()
    except OSError:
        return False

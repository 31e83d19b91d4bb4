"""Flags submissions that share most of their uncommon code. It is a hint for a person, and never changes points."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from copydetect.utils import filter_code, hashed_kgrams
from scipy import sparse

from grader.assignment.loading import Assignment
from grader.classroom.store.attempts import Attempt
from grader.classroom.store.memory import Likeness, Lookalike
from grader.reports.listings import text_of
from grader.submission.sources import Source, sources_of
from grader.submission.submission import Submission

_PIECE = 25  # characters of code in which every name has become one letter: about two lines
_MIN_SHARED_PIECES = 80
_MIN_SHARE = 0.7
_MAX_CHARACTERS = 200_000  # of one submission


class _Fingerprint(NamedTuple):
    """One file, without names, strings, comments and layout."""

    pieces: np.ndarray  # the hash of the piece that starts at each character
    lines: np.ndarray  # the line that each character came from

    def lines_within(self, shared: np.ndarray) -> list[int]:
        """The lines that the `shared` pieces cover from end to end."""
        if not len(self.pieces):
            return []
        covered = np.convolve(np.isin(self.pieces, shared), np.ones(_PIECE)) > 0
        return list(np.setdiff1d(self.lines, self.lines[~covered]).tolist())


class _Work(NamedTuple):
    attempt: Attempt
    files: dict[str, _Fingerprint]

    def sharing(self, pieces: np.ndarray) -> Lookalike:
        return Lookalike(self.attempt.key, {name: each.lines_within(pieces) for name, each in self.files.items()})


def find_likenesses(
    assignment: Assignment,
    attempts: Sequence[Attempt],
    read: Callable[[Attempt], Submission],
    ids_of: Callable[[Attempt], set[str]],
) -> list[Likeness]:
    """The likest come first. `ids_of` gives all the ids by which a sender is known."""
    templates = {str(path): path.read_bytes() for each in assignment.folders for path in each.glob("template*.*")}
    given = _all_pieces(_fingerprints(sources_of(templates | assignment.offered.helpers)))
    copies: dict[bytes, list[_Work]] = defaultdict(list)
    for attempt in attempts:
        sources = sources_of(read(attempt).files)
        files = _fingerprints(each for each in sources if f"{each.stem}.py" not in assignment.offered.stand_ins)
        if len(own := np.setdiff1d(_all_pieces(files), given)) >= _MIN_SHARED_PIECES:
            copies[own.tobytes()].append(_Work(attempt, files))
    groups, pieces = list(copies.values()), [np.frombuffer(each, np.int64) for each in copies]

    candidates = [([group], own, 1.0) for group, own in zip(groups, pieces, strict=True) if len(group) > 1]
    for first, second, share in sorted(_alike(pieces), key=lambda pair: (-pair[2], pair)):
        candidates.append(([groups[first], groups[second]], np.intersect1d(pieces[first], pieces[second]), share))
    return [
        Likeness([[work.sharing(shared) for work in group] for group in alike], share)
        for alike, shared, share in candidates
        if not _one_team([work.attempt for group in alike for work in group], ids_of)
    ]


def _fingerprints(sources: Iterable[Source]) -> dict[str, _Fingerprint]:
    fingerprints, room = {}, _MAX_CHARACTERS
    for source in sources:
        text = text_of(source)[:room]
        room -= len(text)
        fingerprints[source.file] = _fingerprint(text)
    return fingerprints


def _fingerprint(text: str) -> _Fingerprint:
    # The lexer would drop blank lines at the start, and so shift every place. A comment keeps them, as line 0.
    text = f"#\n{text}\n"
    code, offsets = filter_code(text, "", language="python")
    # Each offset gives a place in `code`, and how many characters of `text` were dropped before it.
    places = np.arange(len(code))
    nearest = np.searchsorted(offsets[1:, 0], places).clip(max=len(offsets) - 2)
    dropped = np.maximum.accumulate(offsets[1:, 1])[nearest]
    line_ends = np.cumsum([len(line) + 1 for line in text.split("\n")])
    lines = np.searchsorted(line_ends, places + dropped, side="right")
    return _Fingerprint(hashed_kgrams(code, _PIECE).astype(np.int64), lines.astype(np.int32))


def _all_pieces(files: dict[str, _Fingerprint]) -> np.ndarray:
    return np.concatenate([np.empty(0, np.int64), *(each.pieces for each in files.values())])


def _alike(all_pieces: list[np.ndarray]) -> Iterable[tuple[int, int, float]]:
    """Pieces that many wrote are idioms, or another year's template. Leaving them out also keeps the work linear."""
    if len(all_pieces) < 2:
        return []
    _, columns, uses = np.unique(np.concatenate(all_pieces), return_inverse=True, return_counts=True)
    rows = np.repeat(np.arange(len(all_pieces)), list(map(len, all_pieces)))
    uncommon = uses[columns] <= np.clip(len(all_pieces) // 4, 3, 20)
    places = rows[uncommon], columns[uncommon]
    table = sparse.csr_array((np.ones(uncommon.sum(), int), places), shape=(len(all_pieces), len(uses)))
    sizes, shared = Counter(rows[uncommon].tolist()), sparse.triu(table @ table.T, 1, "coo")
    pairs = zip(shared.row.tolist(), shared.col.tolist(), shared.data.tolist(), strict=True)
    shares = ((a, b, count / min(sizes[a], sizes[b])) for a, b, count in pairs if count >= _MIN_SHARED_PIECES)
    return [each for each in shares if each[2] >= _MIN_SHARE]


def _one_team(attempts: list[Attempt], ids_of: Callable[[Attempt], set[str]]) -> bool:
    """Each must list all the others, or naming the source would be enough to hide a copy."""
    return all(
        ids_of(other) & {*one.sender.team, *one.work.listed_ids} for one, other in itertools.permutations(attempts, 2)
    )

"""Flags submissions that share most of their uncommon code. It is a hint for a person, and never changes points."""

import io
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import copydetect
import numpy as np
from scipy import sparse

from grader.classroom.store.attempts import Attempt
from grader.submission.sources import sources_of
from grader.submission.submission import Submission

_PIECE = 25  # characters of code in which every name has become one letter: about two lines
_MIN_SHARED_PIECES = 80
_MIN_SHARE = 0.7
_MAX_SOURCE_BYTES = 200_000
_COURSE_FILES = "wrappers.py", "npfl139.py"


@dataclass(frozen=True)
class Likeness:
    attempts: list[Attempt]
    share: float  # of the smaller one's uncommon code; 1 for files that differ only in names, comments and layout


def find_likenesses(
    attempts: Sequence[Attempt],
    read: Callable[[Attempt], Submission],
    template: bytes,
    ids_of: Callable[[Attempt], set[str]],
) -> list[Likeness]:
    """Among attempts at one assignment, the likest first. `ids_of` gives all the ids by which a sender is known."""
    given = _pieces(template)
    copies: dict[bytes, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        if len(own := np.setdiff1d(_pieces(_source(read(attempt))), given)) >= _MIN_SHARED_PIECES:
            copies[own.tobytes()].append(attempt)
    groups = list(copies.values())
    found = [Likeness(group, 1.0) for group in groups if len(group) > 1]
    for first, second, share in _alike([np.frombuffer(pieces, np.int64) for pieces in copies]):
        found.append(Likeness(groups[first] + groups[second], share))
    return sorted((each for each in found if not _one_team(each.attempts, ids_of)), key=lambda each: -each.share)


def _source(submission: Submission) -> bytes:
    own = (source for source in sources_of(submission.files) if PurePosixPath(source.file).name not in _COURSE_FILES)
    return b"\n".join(dict.fromkeys(source.whole for source in own))[:_MAX_SOURCE_BYTES]


def _pieces(source: bytes) -> np.ndarray:
    # A window of one keeps every piece, so the result does not depend on Python's salted hashes.
    text = io.StringIO(source.decode("utf-8-sig", "replace"))
    fingerprint = copydetect.CodeFingerprint("", _PIECE, 1, language="python", fp=text)
    return np.array(sorted(fingerprint.hashes), np.int64)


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

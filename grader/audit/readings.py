"""What an audit's readings and mistakes name. A reading that silently changed nothing would fail correct work."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from grader.audit.run import EpisodicRun
from grader.errors import CannotGrade
from grader.text import suggestion
from reference.behaviour import EpsilonGreedy
from reference.changes import OPTIONAL_MEMBERS, Change

MakeLearner = Callable[[EpisodicRun], Any]


def names_the_order(changes: Iterable[object]) -> bool:
    """Whether one of these says when the next action is chosen."""
    return any(isinstance(change, Change) and "chooses_early" in change.learner_members for change in changes)


def checked_against(readings: Iterable[Mapping[str, Any] | Change], make_learner: MakeLearner) -> MakeLearner:
    """The same maker, which refuses a learner that lacks what the readings name."""
    wanted: list[tuple[str, tuple[str, ...]]] = []
    for reading in readings:
        if isinstance(reading, Change):
            wanted += [(name, ("learner",)) for name in reading.learner_members]
            wanted += [(name, ("behaviour",)) for name in reading.behaviour_members]
        else:
            wanted += [(name, ("learner", "behaviour")) for name in reading]
    return _Checked(make_learner, tuple(wanted)) if wanted else make_learner


@dataclass(frozen=True)  # replays are cached by their maker, so equal ones must compare equal
class _Checked:
    make_learner: MakeLearner
    wanted: tuple[tuple[str, tuple[str, ...]], ...]  # each name, and who may have it

    def __call__(self, run: EpisodicRun) -> Any:
        learner = self.make_learner(run)
        behaviour = getattr(learner, "behaviour", None) or EpsilonGreedy(0.0)
        members = {"learner": [*dir(learner), *OPTIONAL_MEMBERS], "behaviour": dir(behaviour)}
        for name, owners in self.wanted:
            known = [member for owner in owners for member in members[owner]]
            if name not in known:
                hint = suggestion(name, (member for member in known if not member.startswith("_")))
                raise CannotGrade(f"A reading sets '{name}', but no {' or '.join(owners)} of the audit has it. {hint}")
        return learner

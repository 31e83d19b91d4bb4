"""Settings that the student chooses. docs/free-settings.md says what is still tested."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FreeEpsilon:
    """The student chooses ε, and may change it at any step: `EpisodicAudit(Learner, free=[FreeEpsilon()])`.

    The learner's behaviour must be `EpsilonGreedy`. The audit then tests where exploring goes, and that ε is no more
    than `highest`. If the learner's update reads its attribute `epsilon`, as Expected Sarsa's does, the table may be
    any that some ε gives. Where the table shows a step's ε, the student must have explored at that rate.
    """

    highest: float = 1.0


@dataclass(frozen=True)
class FreeConstant:
    """The student chooses one value for a run: `EpisodicAudit(Learner, free=[FreeConstant("step_size", 0.001, 1)])`.

    `name` is an attribute of the learner that its updates read. It is fitted to the returned table, between `low` and
    `high`.
    """

    name: str
    low: float
    high: float


@dataclass(frozen=True)
class FreeOrder:
    """The next action may be chosen before or after a step's update, unless the driver or the learner fixes that."""


FreeSetting = FreeEpsilon | FreeConstant | FreeOrder

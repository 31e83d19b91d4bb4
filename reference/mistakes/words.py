"""The words in which mistakes are named and explained, which differ between bandits and episodic tasks."""

from dataclasses import dataclass

from reference.changes import Change, Mistake, mistakes

# What students write in place of a setting that they should have read.
USUAL_RATES = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.5)
USUAL_GAMMAS = (0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999)


@dataclass(frozen=True)
class Words:
    evidence: str  # what the mistake was recognised from
    action: str = "action"
    target: str = "return"  # what an estimate averages
    prefix: str = "args."  # of a setting, as the student's code reads it

    def fit(self, name: str, text: str, *changes: Change) -> list[Mistake[Change]]:
        """`text` goes on from "Your values point to". In it and in `name`, `{action}` and the like are filled in."""
        return mistakes(name.format(**vars(self)), f"{self.evidence} point to {text.format(**vars(self))}", *changes)


ACTIONS = Words("Your actions")
VALUES = Words("Your values")
ARM_CHOICES = Words("Your choices", "arm", "reward")
ARM_ESTIMATES = Words("Your estimates", "arm", "reward")

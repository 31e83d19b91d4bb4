"""All that a checks.py needs. docs/authoring.md describes each name.

A name is loaded when it is first asked for, so that only assignments that use Hypothesis or Gymnasium wait for them.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.assignment.checks import check as check
    from grader.audit.episodic.audit import EpisodicAudit as EpisodicAudit
    from grader.audit.episodic.audit import expect_episodes as expect_episodes
    from grader.audit.episodic.choice_mistakes import EPSILON_GREEDY_MISTAKES as EPSILON_GREEDY_MISTAKES
    from grader.checks.calls import Call as Call
    from grader.checks.diagnosis import Mistake as Mistake
    from grader.checks.diagnosis import diagnose as diagnose
    from grader.checks.distribution import expect_law as expect_law
    from grader.checks.distribution import expect_same_law as expect_same_law
    from grader.checks.example import expect_equal as expect_equal
    from grader.checks.example import expect_value as expect_value
    from grader.checks.hosting import EpisodicRun as EpisodicRun
    from grader.checks.hosting import RecordedEpisode as RecordedEpisode
    from grader.checks.hosting import play_episodes as play_episodes
    from grader.checks.property import agrees_with as agrees_with
    from grader.checks.property import for_all as for_all
    from grader.checks.test import Test as Test
    from grader.checks.threshold import reach_threshold as reach_threshold
    from grader.checks.values import close as close
    from grader.checks.values import numbers as numbers
    from grader.checks.values import show as show
    from grader.environments.random_mdp import RandomMDP as RandomMDP
    from grader.errors import Diagnosis as Diagnosis
    from grader.errors import Wrong as Wrong
    from grader.sandbox.student import called_with as called_with
    from grader.sandbox.worker.program import Program as Program
    from reference.policies import Policy as Policy
    from reference.policies import epsilon_greedy as epsilon_greedy
else:
    _NAMES_IN = {
        "grader.assignment.checks": ["check"],
        "grader.environments.random_mdp": ["RandomMDP"],
        "grader.errors": ["Diagnosis", "Wrong"],
        "grader.checks.calls": ["Call"],
        "grader.checks.diagnosis": ["Mistake", "diagnose"],
        "grader.checks.distribution": ["expect_law", "expect_same_law"],
        "grader.audit.episodic.audit": ["EpisodicAudit", "expect_episodes"],
        "grader.audit.episodic.choice_mistakes": ["EPSILON_GREEDY_MISTAKES"],
        "grader.checks.example": ["expect_equal", "expect_value"],
        "grader.checks.hosting": ["EpisodicRun", "RecordedEpisode", "play_episodes"],
        "grader.checks.property": ["agrees_with", "for_all"],
        "grader.checks.test": ["Test"],
        "grader.checks.threshold": ["reach_threshold"],
        "grader.checks.values": ["close", "numbers", "show"],
        "grader.sandbox.student": ["called_with"],
        "grader.sandbox.worker.program": ["Program"],
        "reference.policies": ["Policy", "epsilon_greedy"],
    }
    _MODULE_OF = {name: module for module, names in _NAMES_IN.items() for name in names}
    __all__ = list(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(importlib.import_module(_MODULE_OF[name]), name)

    def __dir__() -> list[str]:
        return __all__

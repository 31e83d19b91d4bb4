"""All that a checks.py needs. docs/api.md describes each name.

A name is loaded when it is first asked for, so that only assignments that use Hypothesis or Gymnasium wait for them.
To add one, add its import below, and run `make docs`.
"""

from typing import TYPE_CHECKING

from grader import lazy_names

if TYPE_CHECKING:
    from grader.assignment.check_decorator import check as check
    from grader.assignment.options import Option as Option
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
    from grader.checks.threshold import recorded_training as recorded_training
    from grader.checks.values import close as close
    from grader.checks.values import numbers as numbers
    from grader.checks.values import show as show
    from grader.environments.random_mdp import RandomMDP as RandomMDP
    from grader.errors import Diagnosis as Diagnosis
    from grader.errors import Wrong as Wrong
    from grader.sandbox.objects import StudentObject as StudentObject
    from grader.sandbox.student import called_with as called_with
    from grader.sandbox.worker.actions import checked_action as checked_action
    from grader.sandbox.worker.evaluation import EvaluationEnv as EvaluationEnv
    from grader.sandbox.worker.program import Program as Program
    from reference.policies import Policy as Policy
    from reference.policies import epsilon_greedy as epsilon_greedy
else:
    __all__, __getattr__, __dir__ = lazy_names.of_module(__name__)

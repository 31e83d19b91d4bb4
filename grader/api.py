"""All that a checks.py needs. docs/api.md describes each name.

A name is loaded when it is first asked for, so that only assignments that use Hypothesis or Gymnasium wait for them.
To add one, add its import below, and run `make docs`.
"""

from typing import TYPE_CHECKING

from grader import lazy_names

if TYPE_CHECKING:
    from grader.assignment.check_decorator import check as check
    from grader.assignment.options import Option as Option
    from grader.audit.agent_driver import play_agent as play_agent
    from grader.audit.agent_driver import play_bandit_agent as play_bandit_agent
    from grader.audit.choices import TIE_TOLERANCE as TIE_TOLERANCE
    from grader.audit.engine import EpisodicAudit as EpisodicAudit
    from grader.audit.free_settings import FreeConstant as FreeConstant
    from grader.audit.free_settings import FreeEpsilon as FreeEpsilon
    from grader.audit.function_driver import play_function as play_function
    from grader.audit.hosted_driver import play_episodes as play_episodes
    from grader.audit.locating.recording import Recording as Recording
    from grader.audit.locating.watching import locate_choice as locate_choice
    from grader.audit.locating.watching import watch as watch
    from grader.audit.own_env import play_own_env as play_own_env
    from grader.audit.replay import Learner as Learner
    from grader.audit.run import ArmsRun as ArmsRun
    from grader.audit.run import Coin as Coin
    from grader.audit.run import EpisodicRun as EpisodicRun
    from grader.audit.run import expect_episodes as expect_episodes
    from grader.audit.settings import odd_value as odd_value
    from grader.checks.calls import Call as Call
    from grader.checks.diagnosis import diagnose as diagnose
    from grader.checks.distribution import expect_law as expect_law
    from grader.checks.distribution import expect_same_law as expect_same_law
    from grader.checks.evalues import Tally as Tally
    from grader.checks.evalues import refuting as refuting
    from grader.checks.evalues import tally as tally
    from grader.checks.example import expect_equal as expect_equal
    from grader.checks.example import expect_value as expect_value
    from grader.checks.property import agrees_with as agrees_with
    from grader.checks.property import for_all as for_all
    from grader.checks.test import Test as Test
    from grader.checks.threshold import reach_threshold as reach_threshold
    from grader.checks.threshold import recorded_training as recorded_training
    from grader.checks.values import close as close
    from grader.checks.values import numbers as numbers
    from grader.checks.values import show as show
    from grader.errors import Diagnosis as Diagnosis
    from grader.errors import Failure as Failure
    from grader.errors import FaultyLine as FaultyLine
    from grader.errors import Wrong as Wrong
    from grader.sandbox.crashes import tampered as tampered
    from grader.sandbox.objects import StudentObject as StudentObject
    from grader.sandbox.student import called_with as called_with
    from grader.sandbox.worker.actions import checked_action as checked_action
    from grader.sandbox.worker.agents import AgentMethods as AgentMethods
    from grader.sandbox.worker.evaluation import EvaluationEnv as EvaluationEnv
    from grader.sandbox.worker.program import Program as Program
    from grader.sandbox.worker.seeding import seed_everything as seed_everything
    from reference.behaviour import Behaviour as Behaviour
    from reference.behaviour import Drawn as Drawn
    from reference.behaviour import EpsilonGreedy as EpsilonGreedy
    from reference.behaviour import Fixed as Fixed
    from reference.behaviour import Situations as Situations
    from reference.behaviour import Softmax as Softmax
    from reference.changes import Change as Change
    from reference.changes import Mistake as Mistake
    from reference.changes import acting_with as acting_with
    from reference.changes import learning_with as learning_with
    from reference.changes import mistakes as mistakes
    from reference.changes import named as named
    from reference.changes import renamed as renamed
    from reference.changes import seeing as seeing
    from reference.changes import skipping as skipping
    from reference.environments.epsilon_probe import EpsilonProbe as EpsilonProbe
    from reference.environments.random_mdp import RandomMDP as RandomMDP
    from reference.mistakes.choosing import EPSILON_GREEDY_MISTAKES as EPSILON_GREEDY_MISTAKES
    from reference.policies import Policy as Policy
    from reference.policies import epsilon_greedy as epsilon_greedy
    from reference.trace import RecordedEpisode as RecordedEpisode
    from reference.trace import Step as Step
    from reference.trace import Trace as Trace
else:
    __all__, __getattr__, __dir__ = lazy_names.of_module(__name__)

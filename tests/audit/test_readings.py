"""Choosing before or after the update, and readings that name what a learner lacks."""

import gymnasium
import numpy as np
import pytest

from grader.audit.engine import EpisodicAudit
from grader.audit.free_settings import FreeEpsilon
from grader.audit.run import EpisodicRun
from grader.errors import CannotGrade, Wrong
from reference.behaviour import EpsilonGreedy
from reference.changes import acting_with, learning_with
from reference.mistakes.bootstrapping import order_mistakes
from reference.temporal_difference import ExpectedSarsa, QLearning, Sarsa, TreeBackup
from reference.trace import RecordedEpisode, Step, Trace

ALPHA, EPSILON = 0.5, 0.1


class Judging:
    """As much of a `Test` as an audit needs."""

    explains_failure = True

    def __init__(self):
        self.notes = []
        self.note = self.notes.append

    def spend(self):
        return 1e-6


class OwnQLearning:
    online = True

    def __init__(self, run):
        self.values, self.behaviour = np.zeros((48, 4)), EpsilonGreedy(EPSILON)

    def update(self, step):
        target = step.reward + self.values[step.next_state].max() * (not step.terminated)
        self.values[step.state, step.action] += ALPHA * (target - self.values[step.state, step.action])


def ready_made(method=QLearning, **settings):
    return lambda run: method(48, 4, step_size=ALPHA, epsilon=EPSILON, **settings)


def on_the_cliff(model, early, epsilon=EPSILON, **fields):
    """Walking into a wall or off the cliff can leave the state unchanged, so there the order shows."""
    env, rng, learner = gymnasium.make("CliffWalking-v1"), np.random.default_rng(0), model(None)

    def choose(state):
        return int(rng.integers(4) if rng.random() < epsilon else learner.values[state].argmax())

    episodes = [RecordedEpisode() for _ in range(8)]
    for episode in episodes:
        state = env.reset()[0]
        action = choose(state)
        while not episode.over:
            following, reward, ended, _, _ = env.step(action)
            chosen = choose(following) if early and not ended else None
            episode.add(step := Step(state, action, reward, following, ended, False, chosen))
            learner.update(step)
            state, action = following, choose(following) if chosen is None else chosen
    return EpisodicRun({"episodes": 8}, Trace.of(episodes), learner.values, env, **fields)


@pytest.mark.parametrize("model", [ready_made(), ready_made(ExpectedSarsa), ready_made(TreeBackup), OwnQLearning])
@pytest.mark.parametrize("early", [False, True])
def test_either_order_is_right_unless_something_fixes_it(model, early):
    EpisodicAudit(model).everything(Judging(), on_the_cliff(model, early))
    with pytest.raises(Wrong):
        EpisodicAudit(model).everything(Judging(), on_the_cliff(model, early, epsilon=0.4))


@pytest.mark.parametrize(
    ("settings", "fields"),
    [({"readings": [{"chooses_early": True}]}, {}), ({}, {"chooses_early": True})],
    ids=["a reading", "the driver"],
)
@pytest.mark.parametrize("model", [ready_made(), OwnQLearning])
def test_an_order_that_is_fixed_binds(model, settings, fields):
    audit = EpisodicAudit(model, **settings)
    audit.everything(Judging(), on_the_cliff(model, early=True, **fields))
    with pytest.raises(Wrong):
        audit.everything(Judging(), on_the_cliff(model, early=False, **fields))


def test_an_order_that_is_listed_as_a_mistake_is_named():
    audit = EpisodicAudit(ready_made(), choice_mistakes=order_mistakes())
    with pytest.raises(Wrong) as raised:
        audit.everything(Judging(), on_the_cliff(ready_made(), early=False))
    assert raised.value.diagnosis.name == "chooses_after_update"


def test_an_update_that_needs_the_next_action_fixes_the_order():
    learners = [ready_made(Sarsa), ready_made(n=2), ready_made(ExpectedSarsa, n=2), ready_made()]
    assert [make(None).allows_either_order for make in learners] == [False, False, True, True]


@pytest.mark.parametrize(
    ("reading", "hint"),
    [
        ({"choses_early": True}, "chooses_early"),
        ({"epsilom": 0.2}, "epsilon"),
        (learning_with(valeus=0), "values"),
        (acting_with(epsilom=0.2), "epsilon"),
    ],
)
def test_a_reading_that_changes_nothing_is_the_authors_error(reading, hint):
    with pytest.raises(CannotGrade, match=f"Did you mean '{hint}'"):
        EpisodicAudit(OwnQLearning, readings=[{}, reading]).values(Judging(), on_the_cliff(OwnQLearning, False))


def test_a_reading_may_be_meant_for_another_kind_of_learner():
    reading = learning_with(cut_is_end=True).when(lambda learner: isinstance(learner, QLearning))
    EpisodicAudit(OwnQLearning, readings=[reading]).everything(Judging(), on_the_cliff(OwnQLearning, False))


@pytest.mark.parametrize(("epsilon", "notes"), [(0, 1), (0.1, 0)])
def test_never_exploring_passes_with_a_note_where_epsilon_is_free(epsilon, notes):
    test, run = Judging(), on_the_cliff(ready_made(), False, epsilon)
    EpisodicAudit(ready_made(), free=[FreeEpsilon()]).choices(test, run)
    assert len(test.notes) == notes


@pytest.mark.parametrize(("gap", "is_withheld"), [(1e-7, True), (0.1, False)])
def test_values_that_rounding_may_have_tipped_are_withheld(gap, is_withheld):
    """The last episode takes action 1 in state 1, which counts for state 0 only if that is the greedy action."""
    moves = [([1], [0], [1.0]), ([1], [1], [1.0 + gap]), ([0, 1], [0, 1], [0.0, 9.0])]
    trace = Trace.of([RecordedEpisode(*each, last_state=2, terminated=True) for each in moves])
    model = ready_made(TreeBackup, n=2)
    run = EpisodicRun({}, trace, np.ones((48, 4)), gymnasium.make("CliffWalking-v1"))
    with pytest.raises(Wrong) as raised:
        EpisodicAudit(model).values(Judging(), run)
    assert bool(raised.value.doubt) == is_withheld

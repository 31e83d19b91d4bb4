"""What an instructor's own audit gets from the engine, starting from the example in docs/audits.md."""

import re
from dataclasses import replace

import numpy as np
import pytest
from support import ROOT

from grader.audit.bets import Bets
from grader.audit.replay import Model, learnt, replay
from grader.audit.run import EpisodicRun
from reference.bandits import BanditLearner
from reference.behaviour import EpsilonGreedy, Fixed
from reference.changes import Change, acting_with, learning_with, seeing, skipping
from reference.monte_carlo import MonteCarloControl
from reference.trace import RecordedEpisode, Trace

CHECKS = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "audits.md").read_text(encoding="utf-8"), re.DOTALL)[1]
SOFTMAX = """
import numpy as np

def main(env, args):
    q, n = np.zeros((2, args.bandits))
    for _ in range(args.episode_length):
        weights = np.exp(q / args.temperature)
        arm = np.random.choice(args.bandits, p=weights / weights.sum())
        n[arm] += 1
        q[arm] += (env.step(arm) - q[arm]) / n[arm]
"""


@pytest.mark.parametrize(
    ("old", "new", "verdict", "name"),
    [
        ("", "", "passed", None),
        ("q / args", "q * args", "wrong", "multiplies_by_temperature"),
        (" / n[arm]", "", "wrong", "keeps_last_reward"),
        ("q / args", "-q / args", "wrong", None),
    ],
)
def test_the_softmax_example(make_assignment, grade_code, old, new, verdict, name):
    [result] = grade_code(make_assignment(CHECKS), SOFTMAX.replace(old, new)).test_results
    assert (result.verdict, result.diagnosis_name) == (verdict, name)


COIN_CHECKS = """
    from _bandits.driver import play_bandit
    from _bandits.problem import Bandit
    from grader.api import EpisodicAudit, Fixed
    from reference.bandits import BanditLearner

    @check
    def fair(test):
        audit = EpisodicAudit(lambda run: BanditLearner(2, Fixed([0.5, 0.5])))
        audit.choices(test, play_bandit(test, Bandit(arms=2, steps=1000), {}))
"""
# It pulls arm 1 on 58 steps in 100: suspicious in 1,000 steps, and proof in 9,000.
LEANING = """
import random, time

def main(env, args):
    {before}
    arms = [int(step % 100 < 58) for step in range(args.episode_length)]
    random.shuffle(arms)
    for arm in arms:
        env.step(arm)
"""


def test_a_suspicious_run_is_played_again_at_length(make_assignment, grade_code):
    [result] = grade_code(make_assignment(COIN_CHECKS), LEANING.format(before="pass")).test_results
    assert result.verdict == "wrong"
    assert re.search("--episode_length=[39]000", result.message)


@pytest.mark.parametrize(
    "before",
    [
        "assert args.episode_length == 1000",
        "while time.process_time() < args.episode_length / 2000: pass",
        "while args.episode_length > 1000: pass",
        # Its longer run is fair, so only the memory can fail it.
        "if args.episode_length > 1000: held = bytearray(b'.') * (190 << 20); "
        "return [env.step(random.randrange(2)) for _ in range(args.episode_length)]",
    ],
    ids=["crashes when longer", "too slow", "slow only when longer", "large only when longer"],
)
def test_a_longer_look_never_costs_a_crash_or_the_time_limit(make_assignment, grade_code, before):
    folder = make_assignment(COIN_CHECKS, "limits.cpu_seconds = 1\nlimits.memory_mb = 200")
    assert grade_code(folder, LEANING.format(before=before)).test_results[0].verdict == "passed"


def test_a_fault_that_overtime_proved_stands_if_the_code_hangs_while_it_is_named(make_assignment, grade_code):
    checks = """
        from grader.api import Failure
        @check
        def looks_longer(test):
            with test.student.overtime() as (cpu_left, _):
                is_refuted = cpu_left > 0
            if is_refuted:
                try:
                    test.student.call("main")
                except Failure:
                    raise Wrong("The longer run showed it.") from None
    """
    report = grade_code(make_assignment(checks, "limits.cpu_seconds = 0.2"), "def main():\n    while True: pass")
    assert report.points == 0


def drawn_run(chances, steps, rng):
    actions = rng.choice(len(chances), steps, p=chances).tolist()
    return EpisodicRun({}, Trace.of([RecordedEpisode([0] * steps, actions, [0.0] * steps, 0)]))


def test_the_histogram_bet_is_fair_and_wins_against_a_ripple():
    rng, uniform = np.random.default_rng(0), np.full(40, 1 / 40)
    model = Model(lambda run: BanditLearner(40, EpsilonGreedy(1)))

    def evidence(chances, steps):
        return Bets(replay(drawn_run(chances, steps, rng), model))._histogram_evidence

    assert np.mean([np.exp(evidence(uniform, 60)) for _ in range(300)]) == pytest.approx(1, abs=0.05)
    assert evidence(uniform * np.tile([1.2, 1.2, 0.8, 0.8], 10), 6000) > 30


class Recorder:
    """Its one action value is the number of updates so far."""

    online = True
    behaviour = EpsilonGreedy()

    def __init__(self, run):
        self.values, self.steps = np.zeros((2, 1)), []

    def update(self, step):
        self.values += 1
        self.steps.append(step)


EPISODES = [RecordedEpisode([0, 1, 0], [0, 0, 0], [1.0, 2.0, 4.0], 1, True), RecordedEpisode([1], [0], [8.0], 0)]


@pytest.mark.parametrize(("early", "known"), [(False, [0, 1, 2, 3]), (True, [0, 0, 1, 3])])
def test_an_early_choice_is_made_before_the_update_but_a_first_one_is_not(early, known):
    model = Model(type("Timed", (Recorder,), {"chooses_early": early}))
    assert replay(EpisodicRun({}, Trace.of(EPISODES)), model).values[:, 0].tolist() == known


def test_a_step_knows_the_next_action_only_within_its_episode():
    steps = learnt(EpisodicRun({}, Trace.of(EPISODES)), Model(Recorder)).steps
    assert [(step.next_state, step.next_action, step.terminated) for step in steps] == [
        (1, 0, False),
        (0, 0, False),
        (1, None, True),
        (0, None, False),
    ]


@pytest.mark.parametrize(
    ("change", "bandit", "monte_carlo"),
    [
        (Change(), [2.5, 5], [5.5, 7]),
        (learning_with(step_size=0.5), [2.25, 4.5], [4.5, 5.5]),
        (learning_with(gamma=0.0), [2.5, 5], [2.5, 5]),
        (skipping(lambda run: run.trace.is_last), [1, 2], [3, 2]),
        (seeing(lambda trace: replace(trace, rewards=-trace.rewards)), [-2.5, -5], [-5.5, -7]),
        (acting_with(epsilon=1), [2.5, 5], [5.5, 7]),
    ],
)
def test_one_change_serves_learners_of_steps_and_of_episodes(change, bandit, monte_carlo):
    run = EpisodicRun({}, Trace.of(EPISODES))
    learners = (lambda run: BanditLearner(1, Fixed([1]), states=2)), (lambda run: MonteCarloControl(2, 1, 0))
    assert [learnt(run, Model(each, change)).values[:, 0].tolist() for each in learners] == [bandit, monte_carlo]

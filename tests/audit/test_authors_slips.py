"""What a new author's audit meets: other styles of correct work, and slips in the author's own learner."""

import re

import numpy as np
import pytest
from support import ROOT

from grader.audit.dictionaries import table_from
from grader.sandbox.worker.parameters import construct

PAGE = (ROOT / "docs/audits.md").read_text(encoding="utf-8")
SOFTMAX, COOLING, _, DOUBLE_Q = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
SCAFFOLD = ROOT / "grader/authoring/scaffold/class"

COOLING_CHECKS = f"import numpy as np\nfrom grader.api import Drawn\n{COOLING}\n" + SOFTMAX.replace(
    'Softmax(run.flags["temperature"])', "Cooling(0.01)"
)
COOLING_BANDIT = """
import numpy as np

def main(env, args):
    q, n = np.zeros((2, args.bandits))
    for step in range(args.episode_length):
        arm = np.argmax(q * (1 + 0.01 * step) + np.random.gumbel(size=len(q)))
        n[arm] += 1
        q[arm] += (env.step(arm) - q[arm]) / n[arm]
"""
DOUBLE_Q_CHECKS = f"""
import numpy as np
from grader.api import EpisodicAudit, EpsilonGreedy, RandomMDP, play_function
{DOUBLE_Q}
@check
def double_q(test):
    settings = dict(episodes=30, alpha=0.3, gamma=0.8, epsilon=0.4)
    EpisodicAudit(DoubleQ).everything(test, play_function(test, "main", RandomMDP(test.seed(), 6, 3), settings))
"""
TWO_DICTIONARIES = """
import collections
import numpy as np

def main(env, episodes, alpha, gamma, epsilon):
    tables = a, b = [collections.defaultdict(lambda: np.zeros(3)) for _ in range(2)]
    for _ in range(episodes):
        s, done = env.reset()[0], False
        while not done:
            action = np.random.randint(3) if np.random.random() < epsilon else np.argmax(a[s] + b[s])
            s2, reward, done, _, _ = env.step(action)
            a[s][action] += alpha * (reward + gamma * (not done) * b[s2][a[s2].argmax()] - a[s][action])
            s, a, b = s2, b, a
    return tables
"""


@pytest.fixture
def expect(make_assignment, grade_code):
    def grade(checks, code, verdict, text="", toml=""):
        for result in grade_code(make_assignment(checks, toml), code).test_results:
            assert result.verdict == verdict and text in result.message, result.message

    return grade


def test_a_table_may_be_a_list_of_dictionaries():
    table, is_given = table_from([{0: [1, 2]}, {(1, 0): 3}], (2, 2, 2))
    assert table.tolist() == [[[1, 2], [0, 0]], [[0, 0], [3, 0]]] and np.count_nonzero(is_given) == 3


def test_the_docs_double_q(expect):
    expect(DOUBLE_Q_CHECKS, TWO_DICTIONARIES, "passed")
    expect(DOUBLE_Q_CHECKS, TWO_DICTIONARIES.replace("* b[s2]", "* a[s2]"), "wrong")


def test_a_learner_that_tosses_a_coin_is_a_grader_error(expect):
    checks = DOUBLE_Q_CHECKS.replace("self.steps += 1", "self.steps = np.random.default_rng().integers(2)")
    expect(checks, TWO_DICTIONARIES, "grader_error", "must not draw random")


def test_the_docs_own_behaviour(expect):
    expect(COOLING_CHECKS, COOLING_BANDIT, "passed")
    expect(COOLING_CHECKS, COOLING_BANDIT.replace("0.01 * step", "0"), "wrong")


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("weights.sum(axis=1, keepdims=True)", "weights.sum()", "must add up to 1"),
        ("scaled - scaled.max(axis=1, keepdims=True)", "scaled + 1000", "add up to nan"),
        ('np.zeros((1, run.flags["bandits"]))', "np.zeros(5)", "(1, arms)"),
    ],
)
def test_a_slip_in_the_learner_is_a_grader_error(expect, old, new, text):
    expect(COOLING_CHECKS.replace(old, new), COOLING_BANDIT, "grader_error", text)


def test_tied_greedy_actions_may_each_have_the_whole_chance(expect):
    policy = """
    def policy(self, states, tolerance):
        best = self.values[states] >= self.values.max() - tolerance
        return Policy(best * 1.0, best)

    def step_size("""
    checks = SOFTMAX.replace("self.behaviour =", "_ =").replace("\n    def step_size(", policy)
    expect(f"from grader.api import Policy\n{checks}", COOLING_BANDIT, "wrong")


def test_a_class_may_rename_its_parameters(expect):
    checks, code = ((SCAFFOLD / name).read_text(encoding="utf-8") for name in ("checks.py", "solution.py"))
    expect(checks, code.replace("alpha", "lr").replace("states", "n_states"), "passed", toml='entry = "Agent"')


def test_settings_that_a_class_collects_keep_their_names():
    assert construct(lambda seed=None, **settings: (seed, settings), {"alpha": 1}) == (None, {"alpha": 1})


def test_the_learner_chooses_when_the_driver_does(expect):
    """Where every step returns to its state and pays -1, a choice made before the update is another one."""
    checks, code = ((SCAFFOLD / name).read_text(encoding="utf-8") for name in ("checks.py", "solution.py"))
    checks += """
from gymnasium.wrappers import TimeLimit

class Staying(RandomMDP):
    def step(self, action):
        return 0, -1.0, False, False, {}

RandomMDP = lambda *arguments: TimeLimit(Staying(*arguments), 4)
"""
    expect(checks, code, "passed", toml='entry = "Agent"')

"""Students' classes and objects, in pytest files and in checks."""

import textwrap

import pytest

AGENT = """
    from dataclasses import dataclass
    import numpy as np

    GAMMA = 0.9

    class Agent:
        def __init__(self, arms, step_size=0.5):
            if arms < 1:
                raise ValueError("no arms")
            self.q, self.step_size, self.memory = np.zeros(arms), step_size, Memory()
        def learn(self, arm, reward):
            self.q[arm] += self.step_size * (reward - self.q[arm])
            self.memory.append(arm)
        def act(self):
            return self.q.argmax()
        def rewards_of(self, bandit):
            yield from (bandit.pull(arm) for arm in range(len(self.q)))

    class Memory:
        def __init__(self): self.arms = []
        def append(self, arm): self.arms.append(arm)
        def __len__(self): return len(self.arms)
        def __getitem__(self, index): return self.arms[index]

    class Table(dict):
        def best(self): return max(self, key=self.get)

    class Agreeable:
        def __eq__(self, other): return True

    @dataclass
    class Counter:
        count: int = 0
        def raise_by(self, step): self.count += step

    @dataclass
    class Step:
        reward: float

    def main(agent): return {"agents": [agent, Agent(1)], (1, 2): Step(2.0), "policy": lambda: 7}
"""
USES = [
    "agent.learn(1, 4); assert (agent.q, agent.act()) == ([0, 2], 1)",
    "agent.step_size = 1; agent.learn(0, 3); assert agent.q[0] == 3 and student.GAMMA == 0.9",
    "agent.learn(1, 0); assert len(agent.memory) == 1 and agent.memory[0] == 1 and list(agent.memory) == [1]",
    "assert isinstance(agent, student.Agent) and not isinstance(agent, student.Memory) and not hasattr(agent, 'v')",
    "found = student.main(agent); assert found['agents'][0] == agent != found['agents'][1] and found['policy']() == 7",
    "assert student.main(agent)[1, 2] == {'reward': 2.0} == student.Step(2.0)",
    "counter = student.Counter(); counter.raise_by(2); assert counter.count == 2",
    "table = student.Table(a=1); table['b'] = 2; assert table.best() == 'b' and 'a' in table",
    "assert student.Agreeable() != 5",
    "assert list(agent.rewards_of(Bandit())) == [0, 10]",
    "twin = copy.deepcopy(agent); twin.learn(0, 2); assert agent.q == [0, 0] != twin.q",
    "pytest.raises(ValueError, student.Agent, 0)",
]
FIXTURES = """
import copy, pytest
class Bandit:
    def pull(self, arm): return 10 * arm
@pytest.fixture
def agent(student): return student.Agent(2, step_size=0.5)
"""


def test_a_pytest_file_uses_objects_as_its_own(make_assignment, grade_code):
    tests = FIXTURES + "".join(f"def test_{number}(student, agent): {use}\n" for number, use in enumerate(USES))
    results = grade_code(make_assignment("", test_it=tests), AGENT).test_results
    assert [(result.verdict, result.message) for result in results] == [("passed", "")] * len(USES)


@pytest.mark.parametrize(
    ("old", "new", "verdict", "message"),
    [
        ("", "", "passed", ""),
        ("argmax", "argmin", "wrong", "should be 1"),
        ("def act", "def choose", "crashed", "no attribute 'act'"),
        ("self.q.argmax()", "1 / 0", "crashed", "ZeroDivisionError"),
        ("self.q.argmax()", "self", "wrong", "<Agent>"),
    ],
)
def test_a_check_uses_them_too(make_assignment, grade_code, old, new, verdict, message):
    checks = """
        from grader.api import expect_equal
        @check
        def only(test):
            agent = test.student.module.Agent(2)
            agent.learn(1, 4)
            expect_equal(agent.act(), 1)
    """
    [result] = grade_code(make_assignment(checks), textwrap.dedent(AGENT).replace(old, new)).test_results
    assert result.verdict == verdict and message in result.message


def test_an_object_in_place_of_numbers_is_wrong(make_assignment, grade_code):
    checks = "@check\ndef only(test): numbers(test.student.module.main(), (2,), 'The result')"
    code = "class Endless:\n def __len__(self): return 10**9\n def __getitem__(self, i): return 0\nmain = Endless"
    assert (
        grade_code(make_assignment(checks), code + "\ndef main(): return Endless()").test_results[0].verdict == "wrong"
    )

"""The examples on the pages for authors are run as they stand."""

import re

import pytest
from support import ROOT, verdicts

CODE = """
    import numpy as np
    def main(given): return [0] * given if isinstance(given, int) else sum(given)
    class Agent:
        def __init__(self, arms, step_size=0.1): self.q, self.step_size = np.zeros(arms), step_size
        def learn(self, arm, reward): self.q[arm] += self.step_size * (reward - self.q[arm])
        def act(self): return self.q.argmax()
"""


@pytest.mark.parametrize(
    ("heading", "tests"),
    [
        ("Writing tests", ["two_rewards"]),
        ("Naming mistakes", ["any_rewards"]),
        ("Options", ["zeros"]),
        ("Several tests from one function", ["total[empty]", "total[short]", "length_10", "length_1000"]),
        ("A student's class", ["starts_at_zero", "learns"]),
    ],
)
def test_a_section_makes_an_assignment_that_passes_right_code(make_assignment, grade_code, heading, tests):
    page = (ROOT / "docs/checks.md").read_text(encoding="utf-8")
    text = page.partition(f"# {heading}\n")[2].partition("\n## ")[0]
    python, toml = (re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL) for language in ("python", "toml"))
    tests_for_pytest = [block for block in python if block.startswith("def test_")]
    files = {f"test_{number}": block for number, block in enumerate(tests_for_pytest)}
    checks = "\n".join(block for block in python if block not in tests_for_pytest)
    folder = make_assignment(checks, "".join(toml), **files)
    assert verdicts(grade_code(folder, CODE)) == dict.fromkeys(tests, "passed")

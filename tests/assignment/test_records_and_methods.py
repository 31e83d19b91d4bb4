"""Named tuples and random methods of a student's class, as a pytest file for a replay buffer uses them."""

import pytest
from support import verdicts

BUFFER = """
    import collections, random
    Item = collections.namedtuple("Item", "state count")
    class Buffer:
        def __init__(self): self.items = []
        def add(self, item): self.items.append(Item(item.state, item.count))
        def sample(self): return random.choice(self.items)
"""
TESTS = """
    import pytest
    from grader.api import Call, expect_equal, expect_law

    @pytest.fixture
    def buffer(student):
        buffer = student.Buffer()
        for state in (0, 1):
            buffer.add(student.Item(state, 5))
        return buffer
"""


@pytest.fixture
def report_of(make_assignment, grade_code):
    def grade(body, code=BUFFER):
        tests = f"{TESTS}\n    def test_it(buffer, grading):\n        {body}\n"
        return grade_code(make_assignment("", 'entry = "Buffer"', test_it=tests), code)

    return grade


def test_a_named_tuple_keeps_its_fields(report_of):
    body = "item = buffer.items[1]; assert item.count == 5 and item == (1, 5) and item == [1, 5] and item != (0, 5)"
    assert verdicts(report_of(f"{body}; expect_equal(item, (1, 5))")) == {"it": "passed"}


def test_the_law_of_a_method(report_of):
    body = "expect_law(grading, Call(buffer.sample), {(0, 5): 0.5, (1, 5): 0.5}, samples=200)"
    assert verdicts(report_of(body)) == {"it": "passed"}
    [result] = report_of(body, BUFFER.replace("choice(self.items)", "choice(self.items[:1])")).test_results
    assert result.verdict == "wrong" and "Called as Buffer.sample()" in result.message


@pytest.mark.parametrize("call", ["lambda: buffer.sample()", "Call(lambda: buffer.sample())"])
def test_a_call_that_names_nothing_of_the_students_is_a_grader_error(report_of, call):
    assert verdicts(report_of(f"expect_law(grading, {call}, [1])")) == {"it": "grader_error"}

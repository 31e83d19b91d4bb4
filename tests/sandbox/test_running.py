"""Whatever a submission does, it gets a full report that names the cause."""

import json

import pytest
from support import RETURNS_TRUE, example, verdicts

from grader.reports import json as json_format
from grader.reports import text

PLAIN = example("bandits/accepted/plain.py")
PICK = "np.argmax(q) if env.greedy(args.epsilon) else np.random.randint(args.bandits)"
TIGHT = "[limits]\ncpu_seconds = 0.5\nwall_seconds = 1\nmemory_mb = 300\noutput_mb = 1"


@pytest.mark.parametrize(
    ("code", "cause", "at_load"),
    [
        (PLAIN.replace("total = 0", "total = = 0"), "line 17\n    total = = 0\nSyntaxError", True),
        (PLAIN.replace("    total = 0", "\ttotal = 0"), "TabError", True),
        (PLAIN + "\0", "null bytes", True),
        (PLAIN + "raise ValueError('no')", "ValueError: no", True),
        (PLAIN + "import sys; sys.exit(0)", "SystemExit: 0", True),
        (PLAIN + "import os; os._exit(0)", "exited with code 0", True),
        (PLAIN + "import pytest; pytest.skip('later', allow_module_level=True)", "Skipped: later", True),
        (PLAIN + "input('Name? ')", "nobody types", True),
        (PLAIN + "import reference.bandits", "reference", True),
        (PLAIN.replace("def main", "def run"), "no `main` function", True),
        (PLAIN.replace("parser", "flags").replace("total = 0", "args.mine"), "own flags to `parser`", False),
        (PLAIN + "parser.add_argument('--mine', required=True)", "required: --mine", False),
        (PLAIN.replace(PICK, "args.bandits"), "got the action 10", False),
        (PLAIN.replace(PICK, "None"), "invalid action", False),
        (PLAIN.replace("args.initial)", "args.initial, np.float)"), "numpy has removed", False),
        (PLAIN.replace("for _ in range(args.episode_length)", "while True"), "keeps playing after", False),
        (PLAIN.replace("env.step(a)", "env.reset() or env.step(a)"), "env.reset() after step 1", False),
        ({}, "no Python (.py) file", True),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) and len(value) < 99 else "",
)
def test_broken_code_gets_a_full_report(grade_code, code, cause, at_load):
    report = grade_code("bandits", code)
    assert (report.points, report.max_points, report.init_failed, len(report.test_results)) == (0, 3, at_load, 7)
    first = report.test_results[0]
    assert cause in f"{first.message}\n{first.diagnosis}"


def test_two_different_candidates_withhold_the_grade(grade_code):
    report = grade_code("bandits", {"a.py": PLAIN, "b.py": PLAIN.replace("total = 0", "total = 1")})
    assert (report.points, report.status) == (None, "ambiguous")
    assert "Several files define `main`: a.py, b.py" in report.initiation_outputs
    assert grade_code("bandits", {"a.py": PLAIN, "copy/b.py": PLAIN}, ["averaging"]).score == 1


def test_a_crash_shows_the_students_lines_and_none_of_ours(grade_code):
    files = {
        "answer.py": PLAIN.replace(PICK, "helper.pick(env)") + "import helper",
        "helper.py": "def pick(env):\n  env.step(-1)",
    }
    message = grade_code("bandits", files, ["averaging"]).test_results[0].message
    assert message.splitlines()[:4] == [
        "answer.py, line 19, in main",
        "    a = helper.pick(env)",
        "helper.py, line 2, in pick",
        "    env.step(-1)",
    ]
    assert "/" not in message


@pytest.mark.parametrize(
    ("body", "verdict", "cause"),
    [
        ("while True: pass", "time", "endless loop"),
        ("import time; time.sleep(20)", "time", "sleep or wait"),
        ("return len(bytearray(500 << 20))", "memory", "300 MB"),
        ("global held; held = [[0] * 99 for _ in range(10**6)]", "memory", "300 MB"),
        ("while True: print('spam' * 100)", "crashed", "output limit"),
        ("import ctypes; ctypes.string_at(0)", "crashed", "Segmentation fault"),
        ("return main()", "crashed", "RecursionError"),
        ("return 'x' * 10**7", "crashed", "larger than 8 MB"),
        ("return 10**30", "crashed", "not plain numbers"),
        ("return object()", "wrong", "<object>"),
    ],
)
def test_limits_and_odd_endings(grade_code, make_assignment, body, verdict, cause):
    limits = TIGHT.replace("0.5", "20").replace("= 1\n", "= 20\n") if verdict == "memory" else TIGHT
    report = grade_code(make_assignment(RETURNS_TRUE, limits), f"def main():\n    {body}")
    [result] = report.test_results
    assert (result.verdict, result.status, report.points) == (verdict, "FAILED", 0)
    assert cause in result.message
    assert len(json_format.render(report)) < 5000


def test_a_timed_out_test_shows_no_invented_values(grade_code, make_assignment):
    report = grade_code(make_assignment(RETURNS_TRUE, TIGHT), "while True: pass")
    assert report.test_results[0].cpu_time_exceeded
    assert report.test_results[0].measurement is None
    assert "None" not in text.render(report)


THREE_FUNCTIONS = "".join(
    f"@check\ndef {name}(test):\n    return float(test.student.call('{name}'))\n" for name in ("one", "two", "three")
)


def test_a_function_that_loops_costs_only_its_own_test(grade_code, make_assignment):
    folder = make_assignment(THREE_FUNCTIONS, f'entry = "one"\n{TIGHT}', points=15)
    report = grade_code(folder, "def one(): return 1\ndef two():\n while True: pass\ndef three(): return 1")
    assert verdicts(report) == {"one": "passed", "two": "time", "three": "passed"}
    assert report.points == 10


@pytest.mark.parametrize(
    ("ending", "verdict", "points"),
    [
        ("return 0", "wrong", 0),
        ("return 0.5", "wrong", 5),
        ("return -0.1", "grader_error", None),
        ("return 1.1", "grader_error", None),
        ("return float('nan')", "grader_error", None),
        ("raise KeyError('reference')", "grader_error", None),
        ("raise SystemExit(0)", "grader_error", None),
    ],
)
def test_what_a_check_gives(grade_code, make_assignment, ending, verdict, points):
    report = grade_code(make_assignment(f"@check\ndef only(test):\n    {ending}"), "def main(): pass")
    assert (report.test_results[0].verdict, report.points) == (verdict, points)
    assert json.loads(json_format.render(report), parse_constant=pytest.fail)["points"] == points


@pytest.mark.parametrize(
    "answer", ["3", "np.int64(3)", "np.float32(3)", "[3]", "(3.0,)", "np.array(3)", "np.array([3])"]
)
def test_the_type_of_an_answer_does_not_matter(grade_code, make_assignment, answer):
    folder = make_assignment(
        "@check\ndef only(test):\n    return float(close(numbers(test.student.call('main'), (), 'It'), 3))"
    )
    assert grade_code(folder, f"import numpy as np\ndef main(): return {answer}").points == 10


def test_code_that_overwrites_its_inputs_changes_nothing_of_ours(grade_code, make_assignment):
    folder = make_assignment("""
        import numpy as np
        @check
        def only(test):
            given = np.arange(3.0)
            return float(test.student.call("main", given) == 3 and given.tolist() == [0, 1, 2])
    """)
    assert grade_code(folder, "def main(x):\n    total = x.sum(); x[:] = 0; return total").points == 10


@pytest.mark.parametrize(
    "body", ["return x + 1", "raise ValueError(x)", "print(x); 1 / 0", "raise type(f'E{x}', (Exception,), {})"]
)
def test_a_hidden_test_gives_its_inputs_away_in_no_way(grade_code, make_assignment, body):
    checks = "@check\ndef secret(test):\n    raise Wrong(f\"{test.student.call('main', 731945)} is not 864213.\")"
    report = grade_code(make_assignment(checks, "[tests.secret]\nhidden = true"), f"def main(x):\n    {body}")
    assert "73194" in json_format.render(report)
    for render in (json_format.render, text.render):
        assert "73194" not in render(report.for_student())
        assert "864213" not in render(report.for_student())


DRAWS = """
    import os, random, secrets
    import gymnasium, numpy as np
    def main():
        np.random.seed(None)
        space = gymnasium.spaces.Discrete(2**50)
        return [random.random(), random.Random().random(), random.SystemRandom().random(), np.random.rand(),
                np.random.default_rng().random(), np.random.RandomState().rand(), space.sample(),
                secrets.randbits(50), os.urandom(8).hex(), str(hash("text"))]
"""


def test_unseeded_draws_repeat_between_gradings_and_differ_between_calls(grade_code, make_assignment):
    folder = make_assignment(
        "@check\ndef only(test):\n    test.note(str([test.student.call('main')[i % 10] for i in range(90)]))"
    )
    first, again, other = (grade_code(folder, DRAWS, secret=secret).test_results[0].message for secret in "aab")
    assert first == again != other
    assert len(set(first.strip("[]").split(", "))) == 81 + 1  # the hash of a text is the same in every call


def test_an_agent_does_not_draw_what_the_environment_draws(grade_code):
    copies_the_seed = PLAIN.replace("    total = 0", "    total = 0\n    rng = np.random.default_rng(args.seed)")
    code = copies_the_seed.replace(
        "env.greedy(args.epsilon)", "[env.greedy(args.epsilon), rng.random() >= args.epsilon][1]"
    )
    assert grade_code("bandits", code).points == 3

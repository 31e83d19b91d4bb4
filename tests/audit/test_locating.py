"""The line at fault. Each solution marks the one that should be found with `# here`."""

import re
import textwrap

import pytest
from jupyter_files import notebook

from grader.assignment.catalogue import BUNDLED
from grader.assignment.loading import find_assignment
from grader.grading.job import Job, run_job
from grader.grading.summary import summarise
from grader.submission.submission import Submission

BANDIT = """
import numpy as np
{top}
def main(env, args):
    k, total = args.bandits, 0
    {start}
    for t in range(args.episode_length):
        {choose}
        r = env.step(a)
        total += r
        {learn}
    return total / args.episode_length
"""
CHOOSE = "a = int(np.argmax({})) if env.greedy(args.epsilon) else np.random.randint(k)"
PARTS = {
    "top": "",
    "start": "q, n = np.full(k, args.initial), np.zeros(k)",
    "choose": CHOOSE.format("q"),
    "learn": "n[a] += 1\nq[a] += (args.alpha or 1 / n[a]) * (r - q[a])",
}
CONTROL = """
from collections import defaultdict
import numpy as np
def main(env, args):
    states, actions = env.observation_space.n, env.action_space.n
    {start}
    for _ in range(args.episodes):
        s, done, steps = env.reset()[0], False, []
        while not done:
            a = np.random.randint(actions) if np.random.rand() < args.epsilon else int(np.argmax({row}))
            s2, r, terminated, truncated, _ = env.step(a)
            steps.append((s, a, r))
            s, done = s2, terminated or truncated
        g = 0
        for s, a, r in reversed(steps):
            {learn}
    return np.array([{row} for s in range(states)])
"""


def filled(template, **parts):
    def fill(match):
        indent = " " * (match.start() - template.rfind("\n", 0, match.start()) - 1)
        return parts[match[1]].replace("\n", "\n" + indent)

    return re.sub(r"\{(\w+)\}", fill, template)


def bandit(**parts):
    return filled(BANDIT, **PARTS | parts)


def marked(code):
    [line] = [number for number, text in enumerate(code.splitlines(), start=1) if text.endswith("# here")]
    return line


def located(report):
    return next(result for result in report.test_results if result.worked_example)


BY_STEP = "n[a] += 1\nq[a] += (r - q[a]) / (t + 1)  # here"
ARM = """class Arm:
    def __init__(self):
        self.mean, self.pulls = 0.0, 0
    def learn(self, reward):
        self.pulls += 1
        self.mean += (reward + self.mean) / self.pulls  # here"""
FORKED = "if {coin}:{}\n    a = {greedy}{}\nelse:\n    a = {draw}{}"


def forked(coin="env.greedy(args.epsilon)", greedy="np.argmax(q)", draw="np.random.randint(k)", at=0):
    return FORKED.format(*("  # here" * (at == place) for place in range(3)), coin=coin, greedy=greedy, draw=draw)


BANDITS = {
    "array": ("averaging", bandit(learn=BY_STEP)),
    "list": ("averaging", bandit(start="q, n = [0.0] * k, [0] * k", learn=BY_STEP)),
    "dictionary": (
        "averaging",
        bandit(
            start="q, n = {a: 0.0 for a in range(k)}, dict.fromkeys(range(k), 0)",
            choose=CHOOSE.format("list(q.values())"),
            learn=BY_STEP,
        ),
    ),
    "objects": (
        "averaging",
        bandit(
            top=ARM,
            start="arms = [Arm() for _ in range(k)]",
            choose=CHOOSE.format("[arm.mean for arm in arms]"),
            learn="arms[a].learn(r)",
        ),
    ),
    "sums and counts": (
        "averaging",
        bandit(
            start="sums, n = np.zeros(k), np.zeros(k)",
            choose=CHOOSE.format("sums / np.maximum(n, 1)"),
            learn="n[a] += 1\nsums[a] += abs(r) - 1  # here",
        ),
    ),
    "counts beside right sums": (
        "averaging",
        bandit(
            start="sums, n = np.zeros(k), np.zeros(k)",
            choose=CHOOSE.format("sums / np.maximum(n, 1)"),
            learn="sums[a] += r\nn[a] += 1 + t % 2  # here",
        ),
    ),
    "estimates made of right sums": (
        "averaging",
        bandit(
            start="q, sums, n = np.zeros((3, k))",
            learn="n[a] += 1\nsums[a] += r\nq[a] = sums[a] / (n[a] + 2)  # here",
        ),
    ),
    "estimates beside unused sums": (
        "constant_step",
        bandit(
            start="q, sums, n = np.zeros((3, k))",
            learn="n[a] += 1\nsums[a] += r\nq[a] = args.alpha * q[a] + (1 - args.alpha) * r  # here",
        ),
    ),
    "estimates beside a list of the rewards": (
        "averaging",
        bandit(start=PARTS["start"] + "\nseen = []", learn="seen.append(r)\n" + BY_STEP),
    ),
    "a dictionary's default": (
        "initial_values",
        bandit(
            top="from collections import defaultdict",
            start="n = np.zeros(k)\nq = defaultdict(float)  # here",
            choose=CHOOSE.format("[q[b] for b in range(k)]"),
        ),
    ),
    "first values": ("initial_values", bandit(start="n = np.zeros(k)\nq = np.full(k, -args.initial)  # here")),
    "a global": (
        "initial_values",
        bandit(top="q = np.full(10, 3.0)  # here", start="n = np.zeros(k)"),
    ),
    "a skipped update": (
        "averaging",
        bandit(learn="if r < -0.3:  # here\n    continue\n" + PARTS["learn"]),
    ),
    "the greedy choice": ("averaging", bandit(choose=forked(greedy="np.argmax(np.abs(q))", at=1))),
    "the coin": ("exploration", bandit(choose=forked(coin="np.random.rand() > args.epsilon ** 8", at=0))),
    "the draw": ("exploration", bandit(choose=forked(draw="np.random.randint(k // 2)", at=2))),
    "a choice in a helper": (
        "averaging",
        bandit(
            top="def best(values, ahead):\n    return np.argmax(values[ahead:])  # here",
            choose=forked(greedy="best(q, 1)", at=None),
        ),
    ),
    "a right helper's argument": (
        "averaging",
        bandit(top="def best(values):\n    return np.argmax(values)", choose=forked(greedy="best(q - n)", at=1)),
    ),
    "a list of the actions": (
        "averaging",
        bandit(start=PARTS["start"] + "\ntaken = []", choose="b = np.argmin(q)  # here\ntaken.append(b)\na = taken[t]"),
    ),
    "wrong probabilities": (
        "exploration",
        bandit(
            choose="p = np.full(k, args.epsilon / (k + 2))\np[np.argmax(q)] += 1 - p.sum()\n"
            "a = np.random.choice(k, p=p)  # here"
        ),
    ),
    "the result": ("returned_value", bandit().replace("/ args.episode_length", "/ t  # here")),
    "the total": ("returned_value", bandit().replace("total += r", "total += q[a]  # here")),
    "the loop": (
        "returned_value",
        bandit().replace("range(args.episode_length):", "range(1, args.episode_length):  # here"),
    ),
}
CONTROLS = {
    "rows in a dictionary": filled(
        CONTROL,
        start="q, n = defaultdict(lambda: np.zeros(actions)), defaultdict(int)",
        row="q[s]",
        learn="g = r + args.gamma * g\nn[s, a] += 1\nq[s][a] += (g - q[s][a]) / (n[s, a] + 1)  # here",
    ),
    "pairs as keys": filled(
        CONTROL,
        start="q, n = defaultdict(float), defaultdict(int)",
        row="[q[s, b] for b in range(actions)]",
        learn="g = r + args.gamma * g\nn[s, a] += 1\nq[s, a] += (r - q[s, a]) / n[s, a]  # here",
    ),
    "lists of returns": filled(
        CONTROL,
        start="q, seen = np.zeros((states, actions)), defaultdict(list)",
        row="q[s]",
        learn="g = r + args.gamma * g\nseen[s, a].append(g)\nq[s, a] = np.median(seen[s, a])  # here",
    ),
}


@pytest.mark.parametrize("name", BANDITS)
def test_a_bandits_line_is_found(grade_code, name):
    test, code = BANDITS[name]
    result = located(grade_code("bandits", code, [test]))
    assert (result.file, result.line) == ("answer.py", marked(code)), result.explanation
    assert result.source.endswith("# here")


@pytest.mark.parametrize("name", CONTROLS)
def test_a_line_of_monte_carlo_control_is_found(grade_code, name):
    result = located(grade_code("mc_control", CONTROLS[name], ["every_visit"]))
    assert result.line == marked(CONTROLS[name]), result.explanation


@pytest.mark.parametrize(
    ("assignment", "test", "right", "wrong"),
    [
        ("policy_iteration", "evaluation", "policy[state], args.gamma)", "policy[state], 0.5)"),
        ("policy_iteration", "evaluation", "range(args.iterations):", "range(args.iterations + 1):"),
        (
            "policy_iteration",
            "improvement",
            "action, args.gamma) for action in range(GridWorld.actions)]",
            "action, 0) for action in range(4)]",
        ),
        ("policy_iteration", "improvement", "argmax_with_tolerance(worth)", "np.argmin(worth)"),
        ("policy_iteration_exact", "evaluation", "-= args.gamma * probability", "-= args.gamma * probability**2"),
        ("policy_iteration_exact", "evaluation", "+= probability * reward", "+= reward"),
        ("policy_iteration_mc_egreedy", "policy", "argmax_with_tolerance(estimates)", "argmax_with_tolerance(counts)"),
    ],
)
def test_a_planners_line_is_found(grade_code, assignment, test, right, wrong):
    code = (BUNDLED / assignment / "solution.py").read_text(encoding="utf-8").replace(right, f"{wrong}  # here")
    result = located(grade_code(assignment, code, [test]))
    assert result.line == marked(code), result.explanation


def test_the_example_can_be_checked_on_paper(grade_code):
    example = located(grade_code("bandits", bandit(learn=BY_STEP), ["averaging"])).worked_example
    step, got, due = re.search(r"after step (\d+): .* to (\S+)\. It should be (\S+)\.", example).groups()
    reward = float(re.search(r"for a reward of (\S+)\.", example)[1])
    assert "earlier rewards" not in example and int(step) < 5
    assert (float(got), float(due)) == pytest.approx((reward / int(step), reward), rel=2e-3)


def test_a_line_in_a_helper_module_is_found(grade_code):
    helper = "class Table:\n    def __init__(self, q):\n        self.q = q\n    def learn(self, a, r):\n"
    helper += "        self.q[a] = r  # here\n"
    code = bandit(
        top="from tables import Table",
        start="table = Table(np.zeros(k))",
        choose=CHOOSE.format("table.q"),
        learn="table.learn(a, r)",
    )
    result = located(grade_code("bandits", {"bandits.py": code, "tables.py": helper}, ["averaging"]))
    assert (result.file, result.line) == ("tables.py", marked(helper))


def test_a_line_in_a_notebook_is_given_by_its_cell(grade_code):
    code = bandit(learn=BY_STEP)
    work = notebook("md: # Bandits", "%matplotlib inline\nx = 1", "not Python at all", code)
    result = located(grade_code("bandits", {"work.ipynb": work}, ["averaging"]))
    assert (result.file, result.cell, result.line) == ("work.ipynb", 4, marked(code.lstrip()))


OWN_CHECKS = '''
import numpy as np
from grader.api import AgentMethods, EpisodicAudit, RandomMDP, play_agent

class TemporalDifference:
    online = True
    def __init__(self, run):
        self.values = np.zeros(4)
    def update(self, step):
        following = 0 if step.terminated else self.values[step.next_state]
        self.values[step.state] += 0.3 * (step.reward + following - self.values[step.state])

METHODS = AgentMethods(
    act=lambda agent, state: 0, learn=lambda agent, step: agent.see(step), table=lambda agent: agent.v
)

@check
def values(test):
    """Learns V."""
    run = play_agent(test, "Agent", METHODS, RandomMDP(test.seed(), 4, 2), {}, episodes=20)
    EpisodicAudit(TemporalDifference).values(test, run)
'''


def test_an_instructors_own_audit_locates_with_no_further_work(grade_code, make_assignment):
    code = textwrap.dedent("""
        class Agent:
            def __init__(self):
                self.v = [0.0] * 4
            def see(self, step):
                self.v[step.state] += 0.3 * (step.reward - self.v[step.state])  # here
        """)
    report = grade_code(make_assignment(OWN_CHECKS, 'entry = "Agent"'), code)
    assert located(report).line == marked(code)


def test_a_name_for_the_choices_is_withdrawn_if_the_values_went_wrong_first(grade_code, make_assignment):
    checks = '''
        from grader.api import AgentMethods, EpisodicAudit, EpsilonGreedy, acting_with, play_bandit_agent
        from reference.bandits import BanditLearner
        import numpy as np

        lowest = acting_with(greedy=lambda self, seen, tolerance: seen.values <= seen.values.min(axis=1, keepdims=True))
        known = [Mistake("lowest", "You take the lowest.", lowest)]
        AUDIT = EpisodicAudit(lambda run: BanditLearner(3, EpsilonGreedy(0)), (), known)
        METHODS = AgentMethods(act=lambda agent, state: agent.act(), learn=lambda agent, step: agent.see(step))

        @check
        def greedy(test):
            """Is greedy."""
            rewards = lambda steps: test.rng.normal(1, 0.3, (steps, 3))
            AUDIT.choices(test, play_bandit_agent(test, "Agent", METHODS, rewards, {}, 50))
        '''
    agent = """
        import numpy as np
        class Agent:
            def __init__(self):
                self.q, self.n = np.zeros(3), np.zeros(3)
            def act(self):
                return self.q.{best}()
            def see(self, step):
                self.n[step.action] += 1
                self.q[step.action] += ({sign}step.reward - self.q[step.action]) / self.n[step.action]
        """
    assignment = make_assignment(checks, 'entry = "Agent"')
    named, withdrawn = (
        located(grade_code(assignment, agent.format(best=best, sign=sign)))
        for best, sign in [("argmin", ""), ("argmax", "-")]
    )
    assert (named.diagnosis_name, named.line) == ("lowest", 7)
    assert (withdrawn.diagnosis_name, withdrawn.line) == (None, 10)


def test_nothing_is_said_where_no_table_is_found(grade_code):
    code = bandit(start="q = '0' * k", choose="a = q.index(max(q))", learn="q = q[1:] + str(t % 7)")
    [result] = grade_code("bandits", code, ["averaging"]).test_results
    assert result.verdict == "wrong" and not result.source and not result.worked_example


@pytest.mark.parametrize(
    "when_traced",
    ["raise ValueError", "os._exit(3)", "while True: pass", "hoard.append(bytearray(2**40))", "sys.settrace(None)"],
)
def test_what_code_does_while_it_is_traced_changes_nothing(grade_code, when_traced):
    def graded(action):
        start = f"if sys.gettrace():\n    {action}\n{PARTS['start']}"
        code = bandit(top="import os, sys\nhoard = []", start=start, learn=BY_STEP)
        return grade_code("bandits", code, ["averaging"]).test_results[0]

    plain, result = graded("pass"), graded(when_traced)
    assert plain.source and not result.source
    for field in ("verdict", "score", "message", "diagnosis", "exit_code", "cpu_time_exceeded", "memory_exceeded"):
        assert getattr(result, field) == getattr(plain, field), field


def test_correct_work_is_never_traced(grade_code):
    code = bandit(
        top="import sys",
        start=f"assert not sys.gettrace() and not any('tracer' in m for m in sys.modules)\n{PARTS['start']}",
    )
    assert grade_code("bandits", code).score == 1


def test_a_cause_is_located_once_however_the_tests_are_shared_out(shared_launcher):
    assignment, submission = find_assignment("bandits"), Submission("ada", {"a.py": bandit(learn=BY_STEP).encode()})
    tests = "averaging", "constant_step", "all_together", "other_settings"
    in_turn = run_job(Job(assignment, submission, tests, "tests"), shared_launcher)
    apart = [run_job(Job(assignment, submission, (test,), "tests"), shared_launcher)[0] for test in tests]
    assert [bool(each.search) for each in in_turn] == [True, False, False, False]
    assert all(each.search for each in apart)
    reports = [summarise(assignment, "ada", tests, outcomes) for outcomes in (in_turn, apart)]
    first, second = ([(each.line, each.worked_example) for each in report.test_results] for report in reports)
    assert first == second


def test_a_hidden_tests_line_reaches_only_the_staff(grade_code):
    report = grade_code("bandits", bandit(learn=BY_STEP), ["other_settings"])
    [shown] = report.for_student().test_results
    assert located(report).hidden
    assert (shown.line, shown.source, shown.worked_example, report.rerun_command(shown)) == (None, "", "", "")

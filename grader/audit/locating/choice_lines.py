"""The line that made a wrong choice, for code whose estimates are right."""

import ast
import math
from collections import Counter

import numpy as np

from grader.audit.bets import Bets
from grader.audit.choices import Choices
from grader.audit.locating.origins import Origins
from grader.audit.locating.recording import Recording, figure
from grader.audit.locating.statements import Statement
from grader.audit.objections import Objection
from grader.errors import FaultyLine
from reference.arrays import Floats

_MAX_FOLLOWED = 400  # steps
_FEW = 30  # steps
_NEARLY_ALL = 0.7  # of the choices. The first action of an episode often has a line of its own
_CLEAR = 3.5  # standard deviations
_MANY = 10  # exploring steps that were due. A correct line misses them all once in 20,000 times
_CHANCES_DIFFER = 0.003
_MAX_SHOWN = 8  # probabilities
_UNEVEN = "This line draws the exploring steps, which must treat every {} alike."


class _Steps:
    """The recorded steps, each with the execution that chose its action."""

    def __init__(self, choices: Choices, recording: Recording, count: int) -> None:
        self.choices, self.recording = choices, recording
        self.origins = Origins(recording, choices.run.trace)
        self.count = count

    def sorted_by_line(self) -> tuple[dict[int, int], dict[int, int]]:
        """The executions that consulted the values, and those that drew blindly, by row."""
        informed, blind = {}, {}
        for row in np.flatnonzero(self.choices.judged[: self.count])[:_MAX_FOLLOWED].tolist():
            if (execution := self.origins.of_step(row)) is None:
                continue
            if self.is_blind(execution):
                blind[row] = execution
            else:
                informed[row] = execution
        return informed, blind

    def is_blind(self, execution: int) -> bool:
        nodes = self.recording.statement(execution).nodes
        draws = any(isinstance(node, ast.Call) and ast.unparse(node.func) != "int" for node in nodes)
        has_own_coin = any(isinstance(node, ast.IfExp) for node in nodes)
        return draws and not has_own_coin and not self.origins.consults_values(execution)

    def lines_of(self, executions: dict[int, int]) -> int:
        return len(set(map(self.recording.statement, executions.values())))

    def blame_step(self, row: int, execution: int, role: str = "This line made the choice.") -> FaultyLine | None:
        place = self.choices.run.describe_place(row).lower()
        return self.recording.blame(execution, f"In a short run, at {place}: {self.choices.why_not(row)}.", role)


def wrong_choice(
    choices: Choices, recording: Recording, count: int, objection: Objection, is_last_look: bool
) -> FaultyLine | None:
    """`choices` are those of the recorded run, of which `count` steps were seen. `objection` is why the test failed."""
    steps = _Steps(choices, recording, count)
    row = choices.first_impossible()
    if row is not None and row < count:
        return _impossible(steps, row)
    informed, blind = steps.sorted_by_line()
    if not choices.has_greedy_step:
        return _wrongly_drawn(steps, informed | blind, is_last_look and objection.row is None)
    strays = [row for row in informed if choices.explored[row]]
    if blind and strays:
        origin = steps.origins.of_step(strays[0], thorough=True)
        return None if origin is None else steps.blame_step(strays[0], origin)
    return _wrongly_explored(steps, informed, blind, objection) if is_last_look else None


def wrong_chances_before(choices: Choices, recording: Recording, rows: int, count: int) -> FaultyLine | None:
    """A draw from wrong probabilities, in code whose values are right only on the first `rows` steps."""
    steps = _Steps(choices, recording, min(count, _FEW))
    informed, blind = steps.sorted_by_line()
    if found := _other_chances(steps, dict(sorted((informed | blind).items())), rows):
        return found
    # An action may reach its step by a way that cannot be followed. The lowest chance is the same for every step.
    draws = [runs[0] for runs in recording.runs_of.values() if _chances_drawn_from(recording, runs[0]) is not None]
    return _other_chances(steps, {recording.executions[each].clock: each for each in draws}, right_rows=0)


def _impossible(steps: _Steps, row: int) -> FaultyLine | None:
    if (execution := steps.origins.of_step(row, thorough=True)) is None:
        return None
    if not (steps.choices.has_greedy_step and steps.is_blind(execution)):
        return steps.blame_step(row, execution)
    informed = next(iter(steps.sorted_by_line()[0].values()), None)
    coin = steps.origins.condition(execution) if informed is None else steps.origins.fork(execution, informed)
    if coin is None:
        return steps.blame_step(row, execution)
    draw = steps.recording.where(steps.recording.statement(execution), steps.recording.statement(coin))
    return steps.blame_step(row, coin, f"This line sent the choice to {draw}, which does not look at the values.")


def _wrongly_drawn(steps: _Steps, executions: dict[int, int], may_trust_the_test: bool) -> FaultyLine | None:
    """Every action is drawn by chances, as with a softmax."""
    if found := _other_chances(steps, executions):
        return found
    if may_trust_the_test and steps.lines_of(executions) == 1:
        return steps.recording.blame(max(executions.values()), "This line draws the actions, with the wrong chances.")
    return None


def _other_chances(steps: _Steps, executions: dict[int, int], right_rows: float = math.inf) -> FaultyLine | None:
    """The first draw from probabilities that are not the learner's. The values are right before `right_rows`."""
    choices, run = steps.choices, steps.choices.run
    with_a_worse_action = choices.policy.greedy.any(axis=1) & ~choices.policy.greedy.all(axis=1)
    floor = choices.policy.probabilities[with_a_worse_action].min() if with_a_worse_action.any() else 0.0
    for row, execution in () if choices.epsilon_range else executions.items():
        due, greedy = choices.policy.probabilities[row], choices.policy.greedy[row]
        if (got := _chances_drawn_from(steps.recording, execution)) is None or len(got) != len(due):
            continue
        gaps = np.abs(got - due) * (~greedy | (greedy.sum() == 1))  # ties may be broken in any way
        if row < right_rows and gaps.max() > _CHANCES_DIFFER:
            action = int(gaps.argmax())
            verdict = f"It should be {figure(due[action])}."
            if len(due) <= _MAX_SHOWN:
                verdict += f" By {choices.value_name}, the {run.action_word}s stood at {figure(choices.values[row])}."
        elif got.min() < floor - _CHANCES_DIFFER:
            action, verdict = int(got.argmin()), f"Whatever the values are, it should be at least {figure(floor)}."
        else:
            continue
        drew = f"this line gave {run.describe_action(action)} the chance {figure(got[action])}"
        place = run.describe_place(row).lower()
        return steps.recording.blame(execution, f"In a short run, at {place}: {drew}. {verdict}")
    return None


def _chances_drawn_from(recording: Recording, execution: int) -> Floats | None:
    """What the statement gave numpy's `choice` as `p`, or `random.choices` as `weights`."""
    for node in recording.statement(execution).nodes:
        if isinstance(node, ast.keyword) and node.arg in ("p", "weights"):
            weights = recording.reads(execution).get(ast.unparse(node.value))
            if isinstance(weights, list) and sum(weights) > 0:
                return np.array(weights, np.float64) / sum(weights)
    return None


def _wrongly_explored(
    steps: _Steps, informed: dict[int, int], blind: dict[int, int], objection: Objection
) -> FaultyLine | None:
    """No single action is impossible. The fault is in the coin, or in the draw that follows it."""
    recording, choices = steps.recording, steps.choices
    if not (informed and blind):
        return _one_way_only(steps, informed or blind, objection)
    a_draw, a_greedy_one = min(blind.values()), min(informed.values())
    coin = steps.origins.fork(a_draw, a_greedy_one)
    rows, draws = np.array([*informed, *blind]), np.array(list(blind))
    share_of_best = choices.policy.greedy.mean(axis=1)
    rates = choices.chance_of_exploring / np.maximum(1 - share_of_best, 1e-9)
    rows = rows[share_of_best[rows] < 1]
    explored = int(np.isin(rows, draws).sum())
    if coin is not None and not choices.epsilon_range and _deviation(explored, rates[rows]) > _CLEAR:
        counted = f"In a short run it chose to explore on {explored} of {len(rows)} steps"
        return recording.blame(coin, f"This line is the coin. {counted}, where about {rates[rows].sum():.0f} are due.")
    hits = int((~choices.explored[draws]).sum())
    if objection.row is None and (_deviation(hits, share_of_best[draws]) > _CLEAR or _explores_unevenly(objection)):
        counts = np.bincount(choices.actions[draws], minlength=choices.values.shape[1]).tolist()
        counted = f"In a short run it drew each {choices.run.action_word} this often: {counts}."
        text = _UNEVEN.format(choices.run.action_word)
        return recording.blame(a_draw, text, counted, f"Of those {len(draws)} draws, {hits} hit a best one.")
    # A draw that avoids the best action looks, from outside, like a coin that explores too often.
    hits_a_sole_best = (~choices.explored[draws] & (choices.policy.greedy[draws].sum(axis=1) == 1)).any()
    if coin is not None and hits_a_sole_best and not choices.epsilon_range:
        return recording.blame(coin, "This line is the coin. It explores at the wrong rate, or on the wrong steps.")
    return None


def _one_way_only(steps: _Steps, executions: dict[int, int], objection: Objection) -> FaultyLine | None:
    if found := _other_chances(steps, executions):
        return found
    if not executions:
        return None
    if found := _never_exploring(steps, executions):
        return found
    [(usual, count)] = Counter(map(steps.recording.statement, executions.values())).most_common(1)
    if count < _NEARLY_ALL * len(executions):
        return None
    executions = {row: each for row, each in executions.items() if steps.recording.statement(each) is usual}
    last, choices = max(executions.values()), steps.choices
    is_blind, explored = steps.is_blind(last), choices.explored[list(executions)]
    if is_blind and objection.row is None and _explores_unevenly(objection):
        return steps.recording.blame(last, _UNEVEN.format(choices.run.action_word))
    if choices.epsilon_range and is_blind:
        return None
    if not choices.epsilon_range and (is_blind or not explored.any()):
        coin = steps.origins.condition(last)
        if coin is not None and (is_blind or choices.chance_of_exploring[list(executions)].sum() > _MANY):
            way = "explore" if is_blind else "be greedy"
            text = f"This line is the coin. In a short run it chose to {way} on all of {len(executions)} steps."
            return steps.recording.blame(coin, text)
    if objection.row is not None and not (explored.any() and choices.run.coin):
        return None  # the impossible step of the test did not come again
    return steps.recording.blame(last, "This line makes the choices. The estimates were right in a short run.")


def _never_exploring(steps: _Steps, executions: dict[int, int]) -> FaultyLine | None:
    """Of several lines that choose, the one that is always greedy, with no coin before it."""
    recording, choices = steps.recording, steps.choices
    rows_of: dict[Statement, list[int]] = {}
    for row, execution in executions.items():
        rows_of.setdefault(recording.statement(execution), []).append(row)
    exploring = [executions[row] for row in executions if choices.explored[row]]
    for rows in rows_of.values() if exploring and not choices.epsilon_range else ():
        is_overdue = not choices.explored[rows].any() and choices.chance_of_exploring[rows].sum() > _MANY
        if is_overdue and steps.origins.fork(executions[rows[0]], exploring[0]) is None:
            text = f"In a short run this line chose {len(rows)} actions, and never explored."
            return recording.blame(executions[rows[0]], text)
    return None


def _explores_unevenly(objection: Objection) -> bool:
    return Bets(objection.choices).refute_where_exploring_goes(1e-3)


def _deviation(observed: int, chances: Floats) -> float:
    return abs(observed - float(chances.sum())) / math.sqrt(float((chances * (1 - chances)).sum()) + 1)

"""Leads the student's code along recorded runs, and judges what it returns and what it chooses."""

import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.audit.dictionaries import table_from
from grader.checks.diagnosis import FIT_LEVEL, Mistake, diagnose
from grader.checks.test import Test
from grader.checks.values import close
from grader.errors import Diagnosis, Wrong
from grader.recorded import choices as sampled
from grader.recorded.choices import Sample
from grader.recorded.pins import Comparer
from grader.recorded.records import RecordedTable, Run, Suspect, part_of
from grader.sandbox.worker.steering import following
from grader.sandbox.worker.steering.following import Walk
from grader.sandbox.worker.steering.guide import Style, flat
from reference.arrays import Bools, Floats

_FIRST_SAMPLE, _MOST_SAMPLES, _SAMPLE_OF_A_PROOF = 100, 4000, 12
_STEPS_TO_SHOW_THE_ORDER = 3
_MOST_ROWS = 4  # that are sampled in one run
_SECONDS_FOR_A_STEP = 1.5
_IGNORES_THE_END = Diagnosis(
    "ignores_truncation", "An episode ends when either `terminated` or `truncated` is true. Do not play on after that."
)


@dataclass(eq=False)
class Finding:
    """What one run has shown."""

    run: Run
    fault: Wrong | None = None
    is_judged: bool = False  # in full
    table: Floats | None = None
    rows: int = 0  # how many steps went as recorded, where greedy ones were left to the code
    samples: list[Sample] = field(default_factory=list)
    is_about_choices: bool = False
    is_proven: bool = False  # by an action that no correct code takes, on the step after `rows`
    shows_chances: bool = False
    style: Style = Style()

    @property
    def has_wrong_table(self) -> bool:
        if self.table is None or self.run.table is None:
            return False
        return not any(_within(self.table, bounds).all() for bounds in self.run.table.allowed)


class Leader:
    """Remembers how this code uses its random numbers."""

    def __init__(self, test: Test) -> None:
        self._test = test
        self._faults = 0
        self._styles = [Style(is_coin, is_flipped) for is_flipped in (False, True) for is_coin in (True, False)]
        self._styles.append(Style(takes_first_tie=True))
        test.student.run(following.prepare)

    def judge(self, run: Run) -> Finding:
        finding = Finding(run, is_judged=True)
        try:
            if run.table or run.pins or not run.choices:
                self._judge_result(run, finding)
            if run.choices:
                self._judge_choices(run, finding)
        except Wrong as wrong:
            finding.fault = wrong
            self._faults += 1
        return finding

    def _walk(self, run: Run, always_explores: bool) -> Walk:
        """The furthest of the walks in each style."""
        walks: dict[Style, Walk] = {}
        for style in self._styles:
            walk = self._test.student.run(following.follow, run.route, style, always_explores, returns=Walk)
            walks[style] = walk
            if walk.ending not in ("other_action", "other_path") or not walk.draws:
                break
        best = max(walks, key=lambda style: walks[style].rows)
        self._styles.sort(key=lambda style: style != best)
        walk = walks[best]
        if run.owns_environment and walk.ending == "other_action" and walk.rows < _STEPS_TO_SHOW_THE_ORDER:
            walk.ending = "other_path"  # the step may belong to another episode that is played side by side
        _expect_length(run, walk)
        return walk

    def _judge_result(self, run: Run, finding: Finding) -> None:
        walk = self._walk(run, always_explores=True)
        finding.style = self._styles[0]
        is_whole = walk.ending == "returned" and walk.rows == len(run.route.directions)
        if not is_whole and (run.judges_table or run.pins or not run.choices):
            finding.is_judged = False
        if is_whole and run.table:
            self._judge_table(run, run.table, walk.reply, finding)
        if run.pins and (is_whole or _is_blank(run, walk)):
            finding.is_judged &= Comparer().goes_as_recorded(walk.reply, run.pins, len(run.pins[0].path[:1]))

    def _judge_table(self, run: Run, table: RecordedTable, reply: Any, finding: Finding) -> None:
        try:
            finding.table = found = _read(table, reply)
        except Wrong:
            if run.judges_table:
                raise
            return
        if not (run.judges_table and finding.has_wrong_table):
            return
        agree = _within(found, table.allowed[0])
        entry = tuple(np.argwhere(~agree)[0].tolist())
        due = np.clip(np.nan_to_num(found), *table.allowed[0])[entry]
        raise Wrong(
            f"Your code returned {table.symbol}{list(entry[-1:] if run.words.has_one_state else entry)} = "
            f"{found[entry]:.5f}, but its {run.words.unit}s give {due:.5f}. "
            f"Entries that differ: {np.count_nonzero(~agree)} of {agree.size}."
        )

    def _judge_choices(self, run: Run, finding: Finding) -> None:
        assert run.choices
        walk = self._walk(run, always_explores=False)
        finding.rows, finding.is_about_choices, finding.style = walk.rows, True, self._styles[0]
        finding.is_judged &= walk.rows == len(run.route.directions)
        if found := sampled.objection_to_weights(walk, run.choices, run.words):
            finding.samples, finding.shows_chances = found[1], True
            raise Wrong(found[0])
        rate = self._test.spend() / _MOST_ROWS
        unreached = _unreached_action(run, walk)
        for row, is_doubted in sampled.telling_rows(walk, run, unreached)[:_MOST_ROWS]:
            sample = Sample(row, np.zeros(run.route.actions, np.int64))
            is_proof = row == walk.rows and sampled.is_proof(walk, run.choices)
            if self._faults and not is_proof:
                continue  # the test is lost already, and a fallback may need the time
            if is_proof:
                sample.counts[walk.action] += 1
            message = self._sample(run, sample, rate, is_doubted, is_proof, unreached if row == walk.rows else None)
            finding.samples.append(sample)
            finding.is_judged &= int(sample.counts.sum()) >= (_MOST_SAMPLES if is_doubted else _FIRST_SAMPLE)
            if message:
                finding.is_proven = is_proof
                raise Wrong(message)

    def _sample(
        self, run: Run, sample: Sample, rate: float, is_doubted: bool, is_proof: bool, awaited: int | None
    ) -> str | None:
        """Fills the sample while it is in doubt or lacks the `awaited` action, and returns the objection to it."""
        assert run.choices
        deadline = time.monotonic() + _SECONDS_FOR_A_STEP * (1 + is_doubted)
        count = _SAMPLE_OF_A_PROOF if is_proof else _FIRST_SAMPLE
        while True:
            with self._test.student.overtime() as (cpu_left, wall_left):
                seconds = min(cpu_left, wall_left / 2, deadline - time.monotonic())
                request = run.route, self._styles[0], False, sample.row, count, seconds
                actions = self._test.student.run(following.sample, *request, returns=list[int])
            sample.counts[:] += np.bincount(actions, minlength=len(sample.counts))
            total = int(sample.counts.sum())
            if not is_proof and _repeats_the_last_draw(run, sample):
                sample.counts[:] = 0
                return None
            if total and (message := sampled.objection(sample, run.choices, run.words, rate)):
                return message
            goes_on = is_doubted or sampled.is_suspicious(sample, run.choices, run.words)
            goes_on |= awaited is not None and not sample.counts[awaited]
            if len(actions) < count or total >= _MOST_SAMPLES or not goes_on:
                return None
            count = total


def _unreached_action(run: Run, walk: Walk) -> int | None:
    if walk.ending != "other_action" or not run.choices or not sampled.least_chance(run.choices, walk.rows):
        return None
    return run.route.directions[walk.rows].action


def _repeats_the_last_draw(run: Run, sample: Sample) -> bool:
    """Code that draws its random action a step ahead got ours, and so is not left to chance."""
    assert run.choices
    explored = np.flatnonzero(sample.counts * ~run.choices.readings[0].greedy[sample.row]).tolist()
    return run.route.actions > 2 and sample.row > 0 and explored == [run.route.directions[sample.row - 1].action]


def _expect_length(run: Run, walk: Walk) -> None:
    steps = len(run.route.directions)
    if walk.ending == "past_an_episode":
        place = run.words.places[walk.rows - 1]
        raise Wrong(f"{place} ended the episode, but your code called env.step() again.", _IGNORES_THE_END)
    if run.planned is None:
        return
    planned = f"its {run.planned} {run.words.unit}s"
    if walk.ending == "past_the_end" and run.is_length_exact:
        raise Wrong(f"Your code keeps playing after {planned}.")
    is_short = walk.ending == "returned" and walk.rows < (steps if run.is_length_exact else steps / 3)
    if is_short and (walk.rows or not run.owns_environment):
        raise Wrong(f"Your code returned after {walk.rows} steps, before it had played {planned}.")


def _is_blank(run: Run, walk: Walk) -> bool:
    """Code that neither played nor computed anything, like a template."""
    return walk.ending == "returned" and not walk.rows and not any(flat(part_of(walk.reply, run.pins[0].path[:1])))


def _read(table: RecordedTable, reply: Any) -> Floats:
    try:
        returned = part_of(reply, table.path)
    except LookupError:
        raise Wrong("Your code should return a tuple, as in the template.") from None
    found, is_given = table_from(returned, table.blank.shape)
    if isinstance(returned, dict):  # an entry that was never learnt may be missing, or NaN
        is_given &= ~(np.isnan(found) & (table.allowed[0][0] == table.blank))
    return np.where(is_given, found, table.blank)


def _within(found: Floats, bounds: tuple[Floats, Floats]) -> Bools:
    nearest = np.clip(found, *bounds)
    agree: Bools = close(found, nearest) | (np.isnan(found) & np.isnan(bounds[0]))
    return agree


def cause_of_tables(findings: list[Finding]) -> Diagnosis | None:
    return diagnose((Mistake(each.name, each.text, True) for _, each in _explaining_tables(findings)), bool)


def _explaining_tables(findings: list[Finding]) -> set[Suspect]:
    fitting = [
        {suspect for suspect, bounds in each.run.table.mistakes.items() if _within(each.table, bounds).all()}
        for each in findings
        if each.run.table and each.run.table.mistakes and each.table is not None
    ]
    return set.intersection(*fitting) if fitting else set()


def cause_of_choices(findings: list[Finding]) -> Diagnosis | None:
    """One departure fits many mistakes, known and unknown, so it takes at least two."""
    shown = [each for each in findings if each.is_about_choices and each.run.choices]
    if sum(bool(each.fault) + each.shows_chances for each in shown) < 2:
        return None
    suspects = next(each.run.choices.mistakes for each in shown if each.fault and each.run.choices)
    fits = [Mistake(each[1].name, each[1].text, [_fit(each, finding) for finding in shown]) for each in suspects]
    return diagnose(fits, lambda scores: None if None in scores else sum(filter(None, scores)))


def _fit(suspect: Suspect, finding: Finding) -> float | None:
    choices, directions = finding.run.choices, finding.run.route.directions
    assert choices
    if (policy := choices.mistakes.get(suspect)) is None:
        return None if finding.fault else 0.0
    rows = np.flatnonzero(choices.judged[: min(finding.rows, len(policy.chances))])
    if not (policy.chances[rows, np.array([directions[row].action for row in rows.tolist()], int)] > 0).all():
        return None
    known = [each for each in finding.samples if each.row < len(policy.chances) and each.counts.any()]
    scores = [sampled.fit_of(each, policy, choices, finding.run.words, FIT_LEVEL) for each in known]
    if None in scores or (finding.fault and not scores):
        return None
    return sum(filter(None, scores))

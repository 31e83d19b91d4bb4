"""Which of the student's variables holds their estimates?"""

import numpy as np

from grader.audit.locating.recording import Recording, Table
from grader.audit.locating.timeline import Comparison, Due, changes_in, held_after_each_step
from grader.checks.values import close
from reference.arrays import Floats

_IN_STEP, _CLOSELY_IN_STEP = 0.5, 0.8  # shares of changes that a table and the learner have in common
_MAX_TABLES = 8


def own_table(recording: Recording, due: Due, result: Floats | None) -> Comparison | None:
    """None if no variable plainly does. `result` is the returned table, if the run was seen to its end."""
    busiest = sorted(recording.tables, key=lambda table: -len(table.writes))[:_MAX_TABLES]
    returned = [table for table in recording.tables if _ends_as(table.before(), result)]
    held = {table: held_after_each_step(table, due) for table in [*busiest, *returned]}
    counts = [table for table in held if _only_counts(held[table]) and table not in returned]
    kept = [table for table in held if _is_kept(recording, table)]
    accounts = []
    for table in (each for each in held if each not in counts):
        divisors = [each for each in kept if each is not table and table in kept and table not in returned]
        accounts.append(_best_account(table, divisors, held, due, result is not None))

    def gives_the_result(account: Comparison) -> bool:
        return result is not None and bool(result.any()) and _ends_as(account.values[-1], result.take(due.entries))

    def gives_the_choices(account: Comparison) -> bool:
        return result is None and _is_followed_greedily(recording, account)

    def is_credible(account: Comparison) -> bool:
        if account.table in returned or gives_the_result(account):
            return bool(account.written.any()) or account.table in returned[:1]
        if account.table not in kept:
            return account.right_writes > int(account.written.sum()) / 2
        precision, recall = account.shares_in_step
        return account.right_writes > 1 or (result is None and max(precision, recall) >= _IN_STEP)

    def rank(account: Comparison) -> tuple[float, ...]:
        # A result that is put together at the end says less of the cause.
        is_updated = bool(account.written[:-1].any())
        return (
            is_updated,
            gives_the_result(account),
            gives_the_choices(account),
            account.right_writes,
            -account.distance,
        )

    credible = sorted(filter(is_credible, accounts), key=rank, reverse=True)
    if not credible:  # the only table that the code updates is meant to hold them, however little it does
        updated = [each for each in accounts if each.table in kept and recording.last_store(each.table, 0) is not None]
        return updated[0] if len(updated) == 1 and result is None else None
    best = credible[0]
    if best.departure:
        return best
    # The estimates may be right, and go wrong on their way into the result or into the table that the choices read.
    made_of_best = (each for each in accounts if each.table in returned or _is_made_of(recording, each, best))
    return next((each for each in made_of_best if each.departure), best)


def _best_account(
    table: Table, divisors: list[Table], held: dict[Table, Floats], due: Due, is_final: bool
) -> Comparison:
    blank, sums = due.low[0], held[table]
    is_missing = np.isnan(sums) & ~np.logical_or.accumulate(~np.isnan(sums), axis=0)
    accounts = [Comparison(table, None, np.where(is_missing, blank, sums), due, is_final)]
    for divisor in divisors:
        rises = np.diff(np.nan_to_num(held[divisor]), axis=0)
        is_busy = rises.any(axis=1).sum() >= max(changes_in(sums).any(axis=1).sum() / 2, 1)
        if is_busy and (rises >= 0).all():
            means = np.where((held[divisor] > 0) & ~is_missing, sums / held[divisor], blank)
            accounts.append(Comparison(table, divisor, means, due, is_final))
    alone = accounts[0]
    better = (each for each in accounts if each.right_writes > alone.right_writes or each.distance < alone.distance / 2)
    return max(better, key=lambda each: (each.right_writes, -each.distance), default=alone)


def _ends_as(content: Floats, result: Floats | None) -> bool:
    if result is None or content.size != result.size or np.isnan(content).all():
        return False
    return bool((close(content.ravel(), result.ravel(), 1e-6) | np.isnan(content.ravel())).all())


def _is_followed_greedily(recording: Recording, account: Comparison) -> bool:
    """Every pull of a bandit took an arm that this account ranks first."""
    columns = {entry: column for column, entry in enumerate(account.due.entries.tolist())}
    pulls = zip(account.values, recording.steps, strict=False)
    return len(account.table.shape) == 1 and all(
        step.action in columns and values[columns[step.action]] >= values.max() for values, step in pulls
    )


def _only_counts(held: Floats) -> bool:
    """It holds whole numbers that go up, most often by one."""
    known = np.nan_to_num(held)
    rises = np.diff(known, axis=0)[changes_in(known)[1:]]
    return bool(rises.size and (known == known.round()).all() and (rises > 0).mean() > 0.9 and rises.min() <= 1)


def _is_kept(recording: Recording, table: Table) -> bool:
    """It builds on its earlier content, and is not worked out afresh whenever it is needed."""
    renewals = [write for write in table.writes if write.is_new_object and write.clock and write.execution >= 0]
    afresh = [each for each in renewals[1:4] if table not in recording.ingredients(each.execution, depth=1)]
    return len(afresh) < 2


def _is_made_of(recording: Recording, account: Comparison, source: Comparison) -> bool:
    if account.table in (source.table, source.divisor) or account.divisor:
        return False
    if account.written.any() and account.shares_in_step[0] < _CLOSELY_IN_STEP:
        return False
    store = recording.last_store(account.table, 0)
    if store is None or source.table.variable not in recording.variables_read(store):
        return False
    if source.divisor is not None:
        return True  # the source is not the estimates yet
    # A table that never agreed with the estimates is something else, such as a softmax's weights.
    return account.right_writes > 0 and min(account.shares_in_step) >= _CLOSELY_IN_STEP

"""Keeps stored work with its task when the course file changes. An edit that may lose some by mistake is refused."""

import itertools
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from grader.classroom.downloads.shapes import bare_name
from grader.classroom.rules.course import Course, Task
from grader.classroom.store.store import Store
from grader.errors import CannotGrade
from grader.settings_file import plain_key


def attached(course: Course, store: Store, dropped: Collection[str]) -> Course:
    """Each task gets the name under which its work is stored. The `dropped` assignments may stop counting."""
    memory, stored = store.memory(), {attempt.assignment for attempt in store.attempts()}
    counted = stored if memory.published is None else stored & {each.assignment for each in memory.published}
    counted = counted - set(dropped)
    names = _stored_names(course, store, counted, stored - counted)
    tasks: dict[str, Task] = {}
    for task in (replace(task, name=names.get(task.key, task.name)) for task in course.tasks):
        if tasks.setdefault(task.name, task) is not task:
            raise CannotGrade(
                f"{course.path}: the work of '{tasks[task.name].key}' and '{task.key}' would both be stored as "
                f"{task.name}. Give the new one a folder of another name, which may extend its present source."
            )
    # A table that is only taken out is meant to go. One that gives way to a new table may be the same assignment.
    has_new_table = not tasks.keys() <= stored | memory.tables.keys()
    if has_new_table and (lost := sorted(counted & memory.tables.keys() - tasks.keys())):
        raise _no_heir(course, lost[0], memory.tables[lost[0]])
    return replace(course, tasks=list(tasks.values()))


def _stored_names(course: Course, store: Store, counted: set[str], others: set[str]) -> dict[str, str]:
    """By the task's key. Work follows its table or its source, and that which counted has the first choice."""
    tables, sources = store.memory().tables, store.sources()
    names: dict[str, str] = {}

    def is_on_record(task: Task, name: str) -> bool:
        return plain_key(task.key) == plain_key(tables.get(name, "")) or task.name == Path(sources[name]).name

    def is_named_after(task: Task, name: str) -> bool:
        """For work whose table is not on record. That which counted also follows a change of edition."""
        in_any_edition = name in counted and bare_name(name) in (bare_name(task.key), bare_name(task.name))
        return name not in tables and (plain_key(task.key) == plain_key(name) or in_any_edition)

    for group, fits in itertools.product((counted, others), (is_on_record, is_named_after)):
        for name in sorted(group - set(names.values())):
            heirs = [task for task in course.tasks if task.key not in names and fits(task, name)]
            if len(heirs) > 1 and fits is is_on_record:
                raise _two_heirs(course, name, heirs)
            if len(heirs) == 1:
                names[heirs[0].key] = name
    return names


def _two_heirs(course: Course, name: str, heirs: list[Task]) -> CannotGrade:
    return CannotGrade(
        f"{course.path}: the work that was graded as {name} could belong to '{heirs[0].key}' or to '{heirs[1].key}': "
        "one has its table's name, and the other its source. Change one table at a time, and run `rlgrade grade` "
        "after each."
    )


def _no_heir(course: Course, name: str, table: str) -> CannotGrade:
    return CannotGrade(
        f"{course.path} has no table for the work that was graded as {name}, so its points would be lost. To keep "
        f"them, name its table [assignments.{table}], give any other folder or edition as its `source`, and run "
        f"`rlgrade grade`. After that you can rename the table. If that work is not to count, add --drop {name}."
    )

"""Lets each function keep the helper that it was written for.

A student may define `update` for Sarsa, run Sarsa, and then define another `update` for Q-learning. The notebook works
from top to bottom, although its Sarsa would no longer work at the end.
"""

import ast
from collections.abc import Collection

from grader.slicing.outline import Outline, Part
from grader.slicing.usage import Definition
from grader.submission.notebooks.magics import on_line


def keep_replaced_helpers(outline: Outline, experiments: set[Part], graded: Collection[str]) -> list[ast.stmt] | None:
    """The statements, with a second name for each such helper, by which its users now call it; or else None."""
    repeated = {name for name, parts in outline.definitions.items() if len(parts) > 1 and name not in graded}
    users = [part for part in outline.parts if isinstance(part.node, Definition) and part.usage.later_reads & repeated]
    if not users:
        return None
    last_run: dict[Part, int] = {}
    for experiment in sorted(experiments, key=lambda part: part.position):
        last_run |= dict.fromkeys(_used_by(experiment, outline), experiment.position)
    second_names: dict[ast.stmt, str] = {}
    for user in users:
        moment = last_run.get(user, -1)
        outline.count_work(len(users))
        for name in user.usage.later_reads & repeated:
            earlier = [part for part in outline.definitions[name] if part.position < moment and not part.parent]
            replaced = outline.definitions[name][-1].position > moment
            # Without a later user, the new definition can only be meant as a correction.
            for_another = any(other.position > moment and name in other.usage.later_reads for other in users)
            if earlier and replaced and for_another and moment > user.position:
                second_name = f"{name}_of_line_{earlier[-1].node.lineno}"
                if _rename(user.node, name, second_name):
                    second_names[earlier[-1].node] = f"{second_name} = {name}"
    statements = []
    for statement in outline.statements:
        statements.append(statement)
        if statement in second_names:
            statements += on_line(ast.parse(second_names[statement]).body, statement.lineno)
    return statements if second_names else None


def _used_by(experiment: Part, outline: Outline) -> list[Part]:
    """Only calls count: a later plot of `q_sarsa` does not run Sarsa again."""
    names = set(experiment.usage.reads)
    for name in experiment.usage.reads - outline.definitions.keys():
        for writer in outline.writers.get(name, []):
            outline.count_work(1)
            classes = {each for each in writer.usage.reads if _is_class(each, outline)}
            names |= classes if writer.usage.calls else writer.usage.reads
    return outline.called_definitions(names)


def _is_class(name: str, outline: Outline) -> bool:
    return any(isinstance(part.node, ast.ClassDef) for part in outline.definitions.get(name, []))


def _rename(definition: ast.stmt, name: str, new_name: str) -> bool:
    nodes = list(ast.walk(definition))
    if any(isinstance(node, ast.arg) and node.arg == name for node in nodes):
        return False
    for node in nodes:
        if isinstance(node, ast.Name) and node.id == name:
            node.id = new_name
    return True

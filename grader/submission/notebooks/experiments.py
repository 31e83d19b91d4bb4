"""Finds a notebook's experiments: the top-level statements that run the graded code, or use the results of doing so."""

import ast
from collections.abc import Collection

from grader.slicing.outline import Outline, Part
from grader.slicing.usage import Definition, Function, root, usage_of

_CONTAINER_METHODS = {"items", "keys", "values", "append", "get", "update"}


def find_experiments(outline: Outline, graded: Collection[str]) -> set[Part]:
    return _Search(outline, set(graded)).run()


class _Search:
    def __init__(self, outline: Outline, graded: set[str]) -> None:
        self._outline = outline
        self._graded = graded
        self._carriers = self._with_callers(graded)  # names that lead to graded code: instances, lists of classes...
        self._results: set[str] = set()
        definitions = [part.node for parts in outline.definitions.values() for part in parts]
        self._classes = {each.name for each in definitions if isinstance(each, ast.ClassDef)}
        members = (member for each in definitions if isinstance(each, ast.ClassDef) for member in each.body)
        methods = [member for member in members if isinstance(member, Function)]
        # Such as `agent.agent_init(info)`, which prepares an object that graded code may look at.
        self._brief = {each.name for each in methods} - {each.name for each in methods if usage_of(each).has_loop}

    def run(self) -> set[Part]:
        experiments: set[Part] = set()
        for part in self._outline.parts:
            usage = part.usage
            if part.parent in experiments or self._is_experiment(part):
                experiments.add(part)
                self._results |= usage.binds
                continue
            self._results -= usage.binds
            if (usage.reads | usage.later_reads) & self._carriers:
                self._carriers |= usage.binds
            elif not part.parent:
                self._carriers -= {name for name in usage.binds if name not in self._outline.definitions}
        return experiments

    def _with_callers(self, names: set[str]) -> set[str]:
        def mentioned(name: str) -> set[str]:
            parts = self._outline.called_definitions([name])
            return {name for part in parts for name in part.usage.binds}

        return names | {name for name in self._outline.definitions if mentioned(name) & names}

    def _is_experiment(self, part: Part) -> bool:
        usage = part.usage
        if isinstance(part.node, Definition):
            return False
        if usage.binds & self._graded:  # `sarsa = timed(sarsa)` is a definition, and `sarsa = sarsa(env)` is not
            return isinstance(part.node, ast.Assign) and any(root(call.func) in self._graded for call in usage.calls)
        if usage.reads & self._results:
            return True
        repeats = bool(part.outermost_loop) or usage.has_loop
        return bool(usage.reads & self._carriers) and any(self._runs_graded_code(call, repeats) for call in usage.calls)

    def _runs_graded_code(self, call: ast.Call, repeats: bool) -> bool:
        """For a call in a statement that mentions graded code."""
        callee = root(call.func)
        method = call.func.attr if isinstance(call.func, ast.Attribute) else None
        if callee in self._classes:
            return False
        if callee in self._carriers or (not callee and _is_on_a_result(call)):
            return method is None or not (method in _CONTAINER_METHODS or (not repeats and method in self._brief))
        return any(part.usage.has_loop for part in self._outline.called_definitions([callee]))


def _is_on_a_result(call: ast.Call) -> bool:
    """As in `Agent(env).train()`."""
    return isinstance(call.func, ast.Attribute) and isinstance(call.func.value, ast.Call)

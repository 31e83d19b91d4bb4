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
        self._methods = [member for member in members if isinstance(member, Function)]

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
                self._carriers -= usage.binds - self._outline.definitions.keys()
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
        return any(self._runs_graded_code(call, repeats) for call in usage.calls)

    def _runs_graded_code(self, call: ast.Call, repeats: bool) -> bool:
        callee = root(call.func)
        method = call.func.attr if isinstance(call.func, ast.Attribute) else None
        if callee in self._classes:
            return False
        if callee in self._carriers or (not callee and usage_of(call.func).reads & self._carriers):
            return method is None or not (method in _CONTAINER_METHODS or (not repeats and self._is_brief(method)))
        loops = any(part.usage.has_loop for part in self._outline.called_definitions([callee]))
        return loops and bool(usage_of(*call.args, *call.keywords).reads & self._carriers)

    def _is_brief(self, method: str) -> bool:
        """Such as `agent.agent_init(info)`, which prepares an object that graded code may look at."""
        self._outline.count_work(len(self._methods))
        found = [each for each in self._methods if each.name == method]
        return bool(found) and not usage_of(*found).has_loop

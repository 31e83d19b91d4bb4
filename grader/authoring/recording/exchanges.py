"""One request of a test to the solution's process, and the item of a handout that is made of it."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.audit.run import EpisodicRun
from grader.authoring.recording.audits import action_count, words_of
from grader.checks.calls import Call
from grader.checks.values import show
from grader.errors import Failure
from grader.recorded.records import Item, Path, Request, Run, Words
from grader.sandbox.objects import StudentObject
from grader.sandbox.worker import objects
from grader.sandbox.worker.arguments import command_line
from grader.sandbox.worker.program import Program
from grader.sandbox.worker.steering.following import Route
from grader.sandbox.worker.steering.guide import Direction, flat
from grader.sandbox.worker.steering.observing import Observation

_MOST_STARTS = 10_000


@dataclass(eq=False)
class Exchange:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    previous: "Exchange | None" = None
    seen: Observation = field(default_factory=Observation)
    tape: list[tuple[Any, Any]] = field(default_factory=list)
    failure: Failure | None = None  # if the solution raised
    run: Run | None = None  # if the test took it for a run

    @property
    def uses_objects(self) -> bool:
        """Its reply then describes the result, which is either plain data or kept in the student's process."""
        return self.function in (objects.call, objects.top_level)

    def noting(self, answer: Callable[[Any], Any], most: float) -> Callable[[Any], Any]:
        def answer_and_note(question: Any) -> Any:
            if len(self.tape) >= most:
                return None  # which ends the run
            reply = answer(question)
            self.tape.append((question, copy.deepcopy(reply)))
            return reply

        return answer_and_note

    def is_source_of(self, run: EpisodicRun) -> bool:
        return self._step_name(run) is not None

    def as_run(self, run: EpisodicRun) -> Run:
        if self.run is None:
            name = self._step_name(run) or ""
            calls, count = self.seen.steps[name] if name else [], action_count(run)
            starts = self._starts() if self.tape else [()] * len(calls)
            directions = _directions(run.trace.actions.tolist(), starts, count)
            surroundings = [(each.others, each.outcome) for each in calls]
            self.run = Run(
                call=f"Called as {run.call}" if run.call else _called_with(run.flags),
                route=Route(self.function, self.arguments, count, directions, self.tape, name, surroundings),
                words=words_of(run, len(directions), count),
                planned=run.planned,
                owns_environment=name in self.seen.own_steps,
            )
        return self.run

    def as_item(self) -> Item | None:
        """None if it cannot be repeated without the judge."""
        if self.run or self.tape:
            return self.run
        raises = self.failure.exception_name if self.failure else ""
        return Request(call=self._described(), function=self.function, arguments=self.arguments, raises=raises)

    def as_retry(self) -> Item:
        """An item that only shows whether the code crashes."""
        if not self.tape:
            return Request(function=self.function, arguments=self.arguments)
        actions = [question for question, _ in self.tape if type(question) is int]
        count = max(actions, default=0) + 1
        route = Route(self.function, self.arguments, count, _directions(actions, self._starts(), count), self.tape)
        return Run(route=route, words=Words([""] * len(actions), [], [], "", "", "", False))

    def place_of(self, value: Any) -> Path | None:
        """Where in the reply this very object stands."""
        level: list[tuple[Path, Any]] = [((), self.seen.reply)]
        for _ in range(3):
            if found := [path for path, part in level if part is value]:
                return found[0]
            level = [
                ((*path, index), inner)
                for path, part in level
                if isinstance(part, list) and len(part) < 10
                for index, inner in enumerate(part)
            ]
        return None

    def _step_name(self, run: EpisodicRun) -> str | None:
        """Of the function that took the run's steps. Empty if the judge did, and None if neither."""
        actions = run.trace.actions.tolist()
        if self.tape:
            return "" if [question for question, _ in self.tape if type(question) is int] == actions else None
        for name, calls in self.seen.steps.items():
            # A driver may add steps of its own at the end, such as those of a returned policy.
            expected = [(action,) for action in actions[: len(calls)]]
            if len(calls) > len(actions) / 2 and [each.action for each in calls] == expected:
                return name
        return None

    def _starts(self) -> list[tuple[float, ...]]:
        questions = [question for question, _ in self.tape]
        pairs = zip([None, *questions], questions, strict=False)
        return [flat(before) if isinstance(before, dict) else () for before, each in pairs if type(each) is int]

    def _described(self) -> str:
        if self.function is Program.call:
            name, arguments, keywords = self.arguments
            return f"Called as {Call(name, *arguments, **keywords)}"
        if self.function is objects.call and self.previous and self.previous.uses_objects:
            looked_up = self.previous.arguments  # a name of the file, or an attribute
            name = looked_up[1][-1] if looked_up[0] is getattr else looked_up[0]
            is_named = isinstance(name, str) and self.arguments[0] is not getattr
            is_plain = not any(type(each) is StudentObject for each in self.arguments[1])
            return f"Called as {Call(name, *self.arguments[1], **self.arguments[2])}" if is_named and is_plain else ""
        if self.uses_objects:
            return ""
        flags = next((each for each in self.arguments if isinstance(each, dict)), {})
        if flags and all(isinstance(key, str) and np.isscalar(value) for key, value in flags.items()):
            return _called_with(flags)
        return f"Called with {show(list(self.arguments))}" if self.arguments else ""


def _directions(actions: list[int], starts: Sequence[tuple[float, ...]], count: int) -> list[Direction]:
    columns = [sorted(set(column)) for column in zip(*filter(None, starts), strict=False)]
    sizes = [len(column) for column in columns]

    def position(start: tuple[float, ...]) -> tuple[int, int]:
        if not start or math.prod(sizes) > _MOST_STARTS:
            return 0, 0
        indices = [column.index(number) for column, number in zip(columns, start, strict=False)]
        return int(np.ravel_multi_index(indices, sizes)), math.prod(sizes)

    pairs = zip(actions, starts, strict=False)
    return [Direction(action, (), (action + 0.5) / count, start, position(start)) for action, start in pairs]


def _called_with(flags: dict[str, Any]) -> str:
    return f"Called with {' '.join(command_line(flags))}"

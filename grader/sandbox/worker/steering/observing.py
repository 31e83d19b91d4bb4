"""Watches the solution answer a request, when a handout is recorded."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from msgspec import Struct

from grader.sandbox.worker.program import Program
from grader.sandbox.worker.steering.following import Numbers, arguments_of, outcome_of
from grader.sandbox.worker.steering.generators import Steering, guided_call
from grader.sandbox.worker.steering.guide import Guide, Style, flat


class StepCall(Struct, array_like=True):
    others: Numbers
    action: Numbers
    outcome: Numbers


class Observation(Struct, array_like=True):
    reply: Any = None
    draws: int = 0
    steps: dict[str, list[StepCall]] = {}  # by the qualified name of each function called `step`, the innermost first
    result_at: tuple[int, ...] | None = None  # where in the reply stands what the solution itself returned
    own_steps: list[str] = []  # those of the names that the solution defines


def observe(program: Program, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Observation:
    seen, folder = Observation(), str(program.folder)
    begun: list[list[Any]] = []
    last_result: list[Any] = []

    def is_own(frame: FrameType | None) -> bool:
        return frame is not None and frame.f_code.co_filename.startswith(folder)

    def watch(frame: FrameType, event: str, result: Any) -> None:
        if event == "return" and is_own(frame) and not is_own(frame.f_back):
            last_result[:] = [result]
        if frame.f_code.co_name != "step":
            return
        if event == "call":
            Steering.in_step += 1
            begun.append(arguments_of(frame))
        elif event == "return":
            Steering.in_step -= 1
            given, name = begun.pop(), frame.f_code.co_qualname
            if name not in seen.steps and is_own(frame):
                seen.own_steps.append(name)
            seen.steps.setdefault(name, []).append(StepCall(flat(given[:-1]), flat(given[-1:]), outcome_of(result)))

    guide = Guide((), 0, Style(), False)
    sys.setprofile(watch)
    try:
        seen.reply = guided_call(guide, function, program, *arguments)
    finally:
        sys.setprofile(None)
    seen.draws = guide.draws
    seen.result_at = _place_of(last_result[0], seen.reply) if last_result else None
    return seen


def _place_of(result: Any, reply: Any) -> tuple[int, ...] | None:
    if reply is result:
        return ()
    parts = reply if isinstance(reply, list | tuple) else ()
    return next(((index,) for index, part in enumerate(parts) if part is result), None)

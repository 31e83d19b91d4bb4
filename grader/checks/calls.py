"""A call of a student's function, which a failure shows in a form that the student can paste and run."""

import copy
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from grader.checks.test import Test
from grader.errors import CannotGrade, Failure
from grader.sandbox.objects import StudentObject

_HOW_TO_CALL = 'The test must name a function or a method of the student\'s, as in Call("toss") or Call(agent.act, 0).'


class Call:
    """`Call("softmax", [1.0, 2.0], temperature=0.5)`. The student's function gets copies of the arguments.

    In place of a name, it takes a method of a student's object: `Call(agent.act, 0)`.
    """

    def __init__(self, name: str | StudentObject, /, *arguments: Any, **keywords: Any) -> None:
        if not isinstance(name, str | StudentObject):
            raise CannotGrade(_HOW_TO_CALL)
        self.name = name
        self.arguments = arguments
        self.keywords = keywords

    def __str__(self) -> str:
        keywords = (f"{name}={source(value)}" for name, value in self.keywords.items())
        return f"{str(self.name).strip('<>')}({', '.join([*map(source, self.arguments), *keywords])})"

    def on_student(self, test: Test) -> Any:
        """Makes the call in the student's process, and returns its result."""
        if isinstance(self.name, StudentObject):
            return self.name(*self.arguments, **self.keywords)
        return test.student.call(self.name, *self.arguments, **self.keywords)

    def on(self, function: Any) -> Any:
        """The same call of a trusted function, which may overwrite its inputs too."""
        return function(*copy.deepcopy(self.arguments), **copy.deepcopy(self.keywords))

    @contextmanager
    def shown_on_failure(self, test: Test) -> Iterator[None]:
        """In a `with`, adds this call to the message of a failure."""
        try:
            yield
        except Failure as failure:
            if has_ended(test):
                # A broken limit replaces the failure's message, but keeps the notes.
                test.note(f"Called as {self}")
            else:
                failure.message += f"\nCalled as {self}"
            raise


def expect_call(call: object) -> None:
    """In a pytest file, the error that anything else causes later on would be held against the student."""
    if not isinstance(call, Call):
        raise CannotGrade(_HOW_TO_CALL)


def has_ended(test: Test) -> bool:
    """Whether the student's process is gone, as opposed to having raised an exception."""
    try:
        test.student.run(lambda program: None)
    except Failure:
        return True
    return False


def source(value: Any) -> str:
    """Python that gives exactly `value`, with numpy as `np`. Only a generator's state is left out."""
    match value:
        case np.ndarray():
            dtype = "" if value.dtype == np.array(value.tolist()).dtype else f", dtype={str(value.dtype)!r}"
            shape = "" if value.size or value.ndim == 1 else f".reshape{value.shape}"
            return f"np.array({source(value.tolist())}{dtype}){shape}"
        case np.number() | np.bool_():
            return f"np.{value.dtype.type.__name__}({source(value.item())})"
        case np.random.Generator():
            return "np.random.default_rng()"
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case list():
            return f"[{', '.join(map(source, value))}]"
        case tuple():
            return f"({', '.join(map(source, value))}{',' * (len(value) == 1)})"
        case dict():
            return "{" + ", ".join(f"{source(key)}: {source(item)}" for key, item in value.items()) + "}"
    return repr(value)

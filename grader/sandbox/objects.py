"""The judge's stand-ins for objects that live in the student's process."""

import copy
import itertools
import operator
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

import numpy as np

from grader.sandbox.wire import Opaque
from grader.sandbox.worker import objects
from grader.text import one_line

T = TypeVar("T")
Run = Callable[..., Any]  # `Student.run`, or a wrapper of it
Convert = Callable[[Any], Any]


class StudentModule:
    """The student's file. Its attributes are their functions, classes and variables: `module.Agent(3).act(0)`."""

    def __init__(self, run: Run, convert: Convert = lambda data: data) -> None:
        self.__link = _Link(run, convert)

    def __getattr__(self, name: str) -> Any:
        _refuse_special(name)
        return self.__link.ask(objects.top_level, name)

    def __repr__(self) -> str:
        return "student"


class StudentObject:
    """An object, class or function of the student's. Whatever is done with it is done in their process.

    What comes back is a copy if it is plain data, and otherwise another `StudentObject`. It may be passed to their
    functions and methods. Like any result, it is the student's word.
    """

    __slots__ = ("__kept", "__link")
    __kept: objects.Kept
    __link: "_Link"

    def __init__(self, link: "_Link", kept: objects.Kept) -> None:
        object.__setattr__(self, "_StudentObject__link", link)
        object.__setattr__(self, "_StudentObject__kept", kept)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.__link.ask(objects.call, self, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        _refuse_special(name)
        return self.__link.call(getattr, self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__link.call(setattr, self, name, value)

    def __getitem__(self, key: Any) -> Any:
        return self.__link.call(operator.getitem, self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.__link.call(operator.setitem, self, key, value)

    def __len__(self) -> int:
        return self.__link.typed(int, len, self)

    def __bool__(self) -> bool:
        return self.__link.typed(bool, bool, self)

    def __contains__(self, item: Any) -> bool:
        return self.__link.typed(bool, operator.contains, self, item)

    def __instancecheck__(self, instance: Any) -> bool:
        return self.__link.typed(bool, isinstance, instance, self)

    def __iter__(self) -> Iterator[Any]:
        return self.__link.items(self)

    def __next__(self) -> Any:
        return next(iter(self))

    def __eq__(self, other: object) -> bool:
        """With data, it is compared here, so that the student's `__eq__` neither sees nor decides the answer."""
        if isinstance(other, StudentObject):
            return self.__link.typed(bool, lambda one, other: bool(one == other), self, other)
        return bool(self.__link.convert(self.__link.run(objects.as_data, self)) == other)

    def __hash__(self) -> int:
        return self.__link.typed(int, hash, self)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        """To numpy it is one thing, and no number. Otherwise numpy would fetch its items, however many it claims."""
        return np.array(Opaque(self.__kept.type_name), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return objects.kept, (self.__kept.number,)

    def __copy__(self) -> Any:
        return self.__link.call(copy.copy, self)

    def __deepcopy__(self, memo: object) -> Any:
        return self.__link.call(copy.deepcopy, self)

    def __repr__(self) -> str:
        return f"<{one_line(self.__kept.type_name, 60)}>"


class _Link:
    """Kept apart from the stand-ins, all of whose attributes are the student's."""

    def __init__(self, run: Run, convert: Convert) -> None:
        self.run = run
        self.convert = convert

    def ask(self, function: Callable[..., objects.Described], *arguments: Any) -> Any:
        return self._rebuild(self.run(function, *arguments, returns=objects.Described))

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self.ask(objects.call, function, arguments, {})

    def typed(self, kind: type[T], function: Callable[..., T], *arguments: Any) -> T:
        result: T = self.run(lambda program: function(*arguments), returns=kind)
        return result

    def items(self, iterable: StudentObject) -> Iterator[Any]:
        iterator = self.call(iter, iterable)
        while found := self.call(lambda iterator: list(itertools.islice(iterator, 1)), iterator):
            yield found[0]

    def _rebuild(self, described: objects.Described) -> Any:
        match described:
            case objects.Data(value):
                return self.convert(value)
            case objects.Kept():
                return StudentObject(self, described)
            case objects.Items(items):
                return [self._rebuild(item) for item in items]
            case objects.Fields(fields):
                return objects.Record({name: self._rebuild(item) for name, item in fields.items()})
            case objects.Entries(entries):
                return {_as_key(key): self._rebuild(item) for key, item in entries}


def _as_key(key: Any) -> Any:
    """A tuple arrives as a list, which cannot be a key."""
    if isinstance(key, list):
        return tuple(map(_as_key, key))
    return key if isinstance(key, Hashable) else repr(key)


def _refuse_special(name: str) -> None:
    """Libraries probe for names such as `__array__`, and expect no more than an AttributeError."""
    if name.startswith("__"):
        raise AttributeError(name)

"""Notices code that reads the training environment while the judge plays the evaluation in another."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any


def report_reads(core: Any, names: set[str], report: Callable[[str], None]) -> None:
    """Reports the first read of each of these attributes of `core`. To copy it is to read them all."""
    own_class: Any = type(core)

    def note(name: str) -> None:
        if name in names:
            names.discard(name)
            report(name)

    def read(self: Any, name: str) -> Any:
        note(name)
        return own_class.__getattribute__(self, name)

    def reduce(self: Any, protocol: int) -> Any:
        for name in sorted(names):
            note(name)
        watched, self.__class__ = self.__class__, own_class  # so that the copy is an ordinary one
        try:
            return self.__reduce_ex__(protocol)
        finally:
            self.__class__ = watched

    with suppress(TypeError):  # not every class can be replaced
        members = {"__getattribute__": read, "__reduce_ex__": reduce, "__slots__": ()}
        core.__class__ = type(own_class.__name__, (own_class,), members)

"""Compiles a submission once for all its tests.

Compiling a stranger's source can take any time, so the judge does not do it. The first test's process does, under its
limits, and hands the result over before any of it has run. The judge keeps the bytes unread for the later tests.
"""

import marshal
import warnings
from collections.abc import Callable
from types import CodeType

from msgspec import Struct

import _imp
from grader.sandbox import wire

NOT_SHARED = b""


class SharedCode(Struct):
    marshalled: bytes | None = None  # None until the first process has compiled it

    def keep(self, marshalled: object) -> None:
        """The judge's answer to `code_of`."""
        if self.marshalled is not None or not isinstance(marshalled, bytes):
            raise wire.BadEvidence("a message is out of turn")
        self.marshalled = marshalled

    def code_of(self, source: bytes, path: str, ask: Callable[[bytes], object]) -> CodeType:
        if self.marshalled is None:
            self.marshalled = _marshalled(source, path)
            ask(self.marshalled)
        if self.marshalled == NOT_SHARED:
            return compile(source, path, "exec", dont_inherit=True)
        code: CodeType = marshal.loads(self.marshalled)
        # As `import` does with a .pyc that has moved.
        _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
        return code


def _marshalled(source: bytes, path: str) -> bytes:
    """Code that draws a warning is compiled in every test, so that each shows it."""
    with warnings.catch_warnings(record=True) as warned:
        marshalled = marshal.dumps(compile(source, path, "exec", dont_inherit=True))
    return NOT_SHARED if warned or len(marshalled) > wire.MAX_EVIDENCE_BYTES // 2 else marshalled

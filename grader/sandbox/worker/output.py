"""Takes the place of the standard streams. Keeps only the end, so that printing on every step is cheap and harmless."""

import io
from typing import Any

_TAIL_BYTES = 1500


class OutputLimitExceeded(BaseException):
    """Not an `Exception`, so that a student's `except Exception` does not swallow it."""


class Output(io.RawIOBase):
    def __init__(self) -> None:
        self.limit_mb = 1.0
        self.written = 0
        self._tail = b""
        self.stream = io.TextIOWrapper(io.BufferedWriter(self), "utf-8", "backslashreplace", newline="\n")

    @property
    def name(self) -> str:
        return "<stdout>"

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self.written += len(data)
        self._tail = (self._tail + bytes(data[-_TAIL_BYTES:]))[-_TAIL_BYTES:]
        if self.written > self.limit_mb * 2**20:
            raise OutputLimitExceeded(f"Your program printed more than the output limit of {self.limit_mb:g} MB.")
        return len(data)

    def tail(self) -> str:
        try:
            self.stream.flush()
        except (OutputLimitExceeded, ValueError):  # past the limit, or closed by the student
            return ""
        return self._tail.decode(errors="replace")

"""What a student's process says of itself: on which line a warning came or time ran out, and what it has used."""

import os
import re
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

from grader.sandbox import wire

_MAX_FRAMES = 8
_COLOUR_CODE = re.compile("\x1b\\[[0-9;]*m")  # Gymnasium colours its warnings


def own_frames(places: Iterable[tuple[str, int | None, str]], folder: Path) -> list[tuple[str, int, str]]:
    """The last of these files, lines and functions that are the student's, with the files named as handed in."""
    inside = f"{folder}{os.sep}"
    frames = [
        (valid_text(file.removeprefix(inside).replace(os.sep, "/")), line or 0, name)
        for file, line, name in places
        if file.startswith(inside)
    ]
    return frames[-_MAX_FRAMES:]


def valid_text(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def own_usage(program: Any) -> tuple[float, int]:
    """The seconds of CPU so far, and the peak of memory in KiB."""
    if sys.platform == "win32":
        import psutil

        return time.process_time(), psutil.Process().memory_info().peak_wset // 1024
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time(), peak // 1024 if sys.platform == "darwin" else peak


class Witness:
    def __init__(self, channel: wire.Channel, folder: Path) -> None:
        self.warned: list[wire.Warned] = []
        self._channel = channel
        self._folder = folder
        self._show = warnings.showwarning
        warnings.showwarning = self._note_warning
        with suppress(AttributeError, ValueError):  # Windows lacks the signal
            signal.signal(signal.SIGUSR1, self._say_where)

    def _frames_around(self, innermost: FrameType | None) -> list[tuple[str, int, str]]:
        stack = list(traceback.walk_stack(innermost))[::-1]
        return own_frames(
            ((frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in stack), self._folder
        )

    def _note_warning(self, message: Any, category: type[Warning], *arguments: Any, **keywords: Any) -> None:
        """numpy names its own file in some warnings, so the line is taken from the stack."""
        self._show(message, category, *arguments, **keywords)
        if len(self.warned) < wire.MAX_WARNINGS and (frames := self._frames_around(sys._getframe())):
            file, line, _ = frames[-1]
            text = _COLOUR_CODE.sub("", f"{category.__name__}: {message}")
            warned = wire.Warned(valid_text(text[:200]), file, line)
            if warned not in self.warned:
                self.warned.append(warned)

    def _say_where(self, number: int, frame: FrameType | None) -> None:
        """The watchdog asks this just before it kills. An exception would not do, since the code might catch it."""
        with suppress(RuntimeError):  # the signal came in the middle of another message
            stopped = wire.Raised(wire.OUT_OF_TIME, "", self._frames_around(frame), "", warned=self.warned)
            self._channel.send(wire.encode(stopped))
        while True:
            time.sleep(1)

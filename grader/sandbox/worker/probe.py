"""Tries, from inside a student process, what confinement must deny."""

import os
import socket
from collections.abc import Callable
from pathlib import Path


def still_possible(program: object, canary: str, grader: int) -> list[str]:
    attempts: dict[str, Callable[[], object]] = {
        "read a private file": lambda: Path(canary).read_bytes(),
        "write outside its folder": lambda: Path(canary).write_bytes(b""),
        "open a network socket": lambda: socket.socket(type=socket.SOCK_DGRAM).close(),
        "signal the grader": lambda: os.kill(grader, 0),
        "start a process": lambda: os.fork() or os._exit(0),
    }
    possible = []
    for name, attempt in attempts.items():
        try:
            attempt()
        except PermissionError:
            continue
        possible.append(name)
    return possible

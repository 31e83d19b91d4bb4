"""A student process without a fork server. Uses nothing that macOS or Windows lacks."""

import os
import threading
from typing import NoReturn

import psutil

from grader.sandbox.worker import session


def serve_alone() -> NoReturn:
    threading.Thread(target=_exit_after, args=(psutil.Process().parent(),), daemon=True).start()
    session.serve(os.dup(0), os.dup(1))


def _exit_after(judge: psutil.Process | None) -> None:
    if judge is not None:
        judge.wait()
    os._exit(1)

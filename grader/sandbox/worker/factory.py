"""Imports what every fork server needs, and then forks a server for each socket that it is sent."""

import os
import signal
import socket
import traceback
from contextlib import suppress
from typing import NoReturn

from grader.sandbox.worker import server


def make_servers(descriptor: int) -> NoReturn:
    server.prepare()
    with socket.socket(fileno=descriptor) as requests:
        while controls := socket.recv_fds(requests, 1, 1)[1]:
            if os.fork() == 0:
                try:
                    requests.close()
                    server.serve_forks(controls[0])
                except BaseException:
                    traceback.print_exc()
                finally:
                    os._exit(1)
            os.close(controls[0])
            _collect_ended_servers(os.WNOHANG)
    signal.alarm(5)  # the command waits for us, and must not hang on a server that it has left open
    _collect_ended_servers(0)
    os._exit(0)


def _collect_ended_servers(wait_options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, wait_options)[0]:
            pass

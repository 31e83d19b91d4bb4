"""Say whether this machine can confine student code, and what to do if not."""

import argparse
from contextlib import closing

_GUARDS = {
    "landlock": (
        "Landlock (files)",
        "Needs Linux 5.13 or later, with landlock in the kernel's lsm= list. In Docker, use version 23 or later.",
    ),
    "seccomp": (
        "seccomp (network, processes)",
        "Needs libseccomp: install libseccomp2 (Debian, Ubuntu) or libseccomp (Fedora, Arch).",
    ),
    "tmpfs": (
        "Namespaces (disk cap)",
        "Optional. Without them, the scratch folder is measured 20 times a second instead.",
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(options: argparse.Namespace) -> int:
    import platform

    from grader.sandbox.forked import ForkServer, NoConfinement
    from grader.sandbox.launch import can_fork
    from grader.sandbox.launcher import Sandbox
    from grader.sandbox.probe import confinement_problem
    from grader.sandbox.worker.protocol import ALL_GUARDS

    print(f"{platform.system()} {platform.release()}, Python {platform.python_version()}")
    for guard in sorted(ALL_GUARDS) if can_fork() else []:
        title, advice = _GUARDS[guard]
        try:
            with closing(ForkServer(frozenset([guard]), (), ())) as server:
                state = "yes" if guard != "tmpfs" or server.ready.scratch_is_capped else f"no. {advice}"
        except NoConfinement as error:
            state = f"no ({error}). {advice}"
        print(f"{title}: {state}")
    if problem := confinement_problem(Sandbox()):
        print(f"Student code cannot be confined: {problem}.")
        print("`rlgrade check` works all the same. Grade a class on Linux; a virtual machine or WSL 2 will do.")
        print("`rlgrade grade --unconfined` runs it with all your rights, so keep that for code that you trust.")
        return 1
    print("Student code is confined: a test process could not reach files, the network or other processes.")
    return 0

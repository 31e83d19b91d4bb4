"""Landlock: student code reads the Python installation, and reads and writes its scratch folder."""

import functools
import glob
import os
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs, abi

from grader.sandbox.worker.answers import INSTALLED_IN, answer_folders

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_NEVER = AccessFs.EXECUTE | AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.MAKE_SOCK | AccessFs.MAKE_FIFO
_SYSTEM_DATA = (
    "/dev/random /dev/urandom /dev/zero /etc/ld.so.cache /etc/localtime /proc/cpuinfo /proc/meminfo "
    "/sys/devices/system/cpu /usr/lib/locale /usr/share/fonts /usr/local/share/fonts /usr/share/zoneinfo"
)


def prepare_file_rules(scratch: Path, private: list[Path]) -> Callable[[], None]:
    """Builds the rules, and returns the function that binds the calling process by them."""
    version = landlock.get_abi_version()
    handled = landlock.RulesetAttr()
    handled.handled_access_fs = abi.get_supported_fs(version)
    handled.handled_access_net = abi.get_supported_net(version)
    handled.scoped = abi.get_supported_scope(version)
    ruleset = landlock.create_ruleset(handled)

    def allow(path: Path, access: AccessFs) -> None:
        rule = landlock.PathBeneathAttr()
        rule.allowed_access = access
        rule.parent_fd = os.open(path, os.O_PATH)
        landlock.add_rule(ruleset, rule)
        os.close(rule.parent_fd)

    roots, answers = survey()
    hidden = {path.resolve() for path in private} | answers
    for root in roots:
        for path, access in _readable(root, hidden):
            allow(path, access)
    allow(Path(os.devnull), AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    allow(scratch, abi.get_supported_fs(version) & ~_NEVER)

    def enter() -> None:
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)

    return enter


def survey() -> tuple[set[Path], set[Path]]:
    """What student code may read, and the folders of answers within that."""
    found = [_surveyed(path) for path in set(_installation()) if os.path.exists(path)]
    return {root for root, _ in found}, answer_folders([INSTALLED_IN]).union(*(answers for _, answers in found))


@functools.cache  # the factory works it out while the judge is still importing
def _surveyed(path: Path) -> tuple[Path, set[Path]]:
    root = path.resolve()
    nested = [root / name for name in glob.glob("python3*/*-packages", root_dir=root)]
    return root, answer_folders([root, *nested])


def _installation() -> Iterator[Path]:
    """Not all of `sys.path`: an editable install or PYTHONPATH can put a folder of solutions and grades on it."""
    yield INSTALLED_IN / "grader"
    yield from (Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib"))
    yield from map(Path, site.getsitepackages())
    if site.ENABLE_USER_SITE:
        yield Path(site.getusersitepackages())
    yield Path(sys.base_prefix, "lib")
    yield from map(Path, _SYSTEM_DATA.split())
    # Extension modules load further shared libraries from where those already loaded came.
    mapped = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    yield from {path.parent for path in map(Path, mapped) if ".so" in path.suffixes and path.name.startswith("lib")}


def _readable(path: Path, hidden: set[Path]) -> Iterator[tuple[Path, AccessFs]]:
    """Landlock can only allow, so a folder with something hidden beneath it is allowed entry by entry."""
    if path in hidden:
        return
    if not path.is_dir():
        yield path, AccessFs.READ_FILE
    elif not (beneath := {secret for secret in hidden if str(secret).startswith(f"{path}/")}):
        yield path, _READ
    else:
        yield path, AccessFs.READ_DIR  # imports list their folders
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _readable(child, beneath)

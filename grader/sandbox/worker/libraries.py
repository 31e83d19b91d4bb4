"""Helps the bindings of Landlock and seccomp to find their C libraries."""

import ctypes.util
from collections.abc import Iterator
from contextlib import contextmanager

_FILE_NAMES = {"c": "libc.so.6", "seccomp": "libseccomp.so.2"}


@contextmanager
def found_by_the_loader() -> Iterator[None]:
    """Gives `find_library` the files' names, and so leaves the search to the dynamic loader.

    Its own search runs /sbin/ldconfig, which takes time, and which a sandbox such as ReCodEx's does not have.
    """
    search = ctypes.util.find_library
    ctypes.util.find_library = lambda name: _FILE_NAMES.get(name) or search(name)
    try:
        yield
    finally:
        ctypes.util.find_library = search

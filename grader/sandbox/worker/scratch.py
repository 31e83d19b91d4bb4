"""The one folder that student code can write to. It is emptied after every test."""

import ctypes
import os
import tempfile
from pathlib import Path
from typing import Self

from grader.sandbox.worker.protocol import SCRATCH_ENTRIES

_libc = ctypes.CDLL(None, use_errno=True)
_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_NOSUID, _MS_NODEV, _MS_REC, _MS_PRIVATE = 2, 4, 1 << 14, 1 << 18
_MNT_DETACH = 2


class Scratch:
    """Where namespaces are allowed it is a tmpfs, and the kernel caps its size. Elsewhere the watchdog measures it."""

    def __init__(self, capped: bool, megabytes: int) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="rlgrade-")).resolve()
        self.capped = capped and _can_mount(self.path, megabytes)
        if self.capped:
            _mount(self.path, megabytes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.wipe()
        if self.capped:
            _libc.umount2(bytes(self.path), _MNT_DETACH)
        self.path.rmdir()

    def wipe(self) -> None:
        """Lifts each subfolder to the top before emptying it: `shutil.rmtree` gives up on a deep or locked tree."""
        folders = [self.path]
        while folders:
            folder = folders.pop()
            for entry in list(os.scandir(folder)):
                if entry.is_dir(follow_symlinks=False):
                    os.chmod(entry, 0o700)
                    folders.append(Path(entry).rename(self.path / os.urandom(8).hex()))
                else:
                    os.unlink(entry)
            if folder != self.path:
                folder.rmdir()


def _can_mount(path: Path, megabytes: int) -> bool:
    # Tried in a child, because a namespace that was only half set up cannot be left.
    child = os.fork()
    if child == 0:
        try:
            _mount(path, megabytes)
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def _mount(path: Path, megabytes: int) -> None:
    user, group = os.getuid(), os.getgid()
    _must(_libc.unshare(_CLONE_NEWNS | (_CLONE_NEWUSER if user else 0)))
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    _must(_libc.mount(None, b"/", None, _MS_REC | _MS_PRIVATE, None))
    options = f"size={megabytes}m,nr_inodes={SCRATCH_ENTRIES},mode=700"
    _must(_libc.mount(b"tmpfs", bytes(path), b"tmpfs", _MS_NOSUID | _MS_NODEV, options.encode()))


def _must(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

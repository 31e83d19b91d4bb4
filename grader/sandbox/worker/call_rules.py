"""seccomp: an allow-list of system calls. It leaves root no more power than any other user has."""

import ctypes
import errno
import fcntl
import functools
import os
import socket
import struct
import tempfile
import termios
from collections.abc import Callable
from contextlib import suppress

import pyseccomp as seccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

_HARMLESS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 sendfile fsync fdatasync
    ftruncate fadvise64 stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 symlink symlinkat umask
    mmap munmap mremap mprotect msync madvise brk futex set_robust_list set_tid_address rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait sigaltstack alarm setitimer getitimer pause restart_syscall
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 sendto recvfrom getsockname
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname
    getpid getppid gettid getuid geteuid getgid getegid getgroups getpgrp getrandom getcpu sched_yield sched_getaffinity
    exit exit_group
"""
# Landlock does not govern these, yet copying a file calls them. They report success and do nothing.
_IGNORED = "chmod fchmod fchmodat fchmodat2 utimensat listxattr llistxattr"
_BINARY_TREE = 2
_CLONE_THREAD = 0x10000
_LOW_32_BITS = 0xFFFFFFFF
_OWN_PID = 0x7E5A3C1D  # stands for each process's own id in the compiled filter; no real id is so large
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _INSTRUCTION_BYTES = 22, 2, 8


class _Program(ctypes.Structure):
    """The kernel's `sock_fprog`."""

    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


@functools.cache
def prepare_call_rules() -> Callable[[], None]:
    """Builds the filter, and returns the function that binds the calling process by it."""
    rules = seccomp.SyscallFilter(ERRNO(errno.EPERM))
    with suppress(OSError):  # libseccomp 2.5 can lay the rules out as a tree, which the kernel loads twice as fast
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, _BINARY_TREE)

    def add(action: int, name: str, *conditions: Arg) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # not every architecture has every call
            rules.add_rule(action, name, *conditions)

    for name in _HARMLESS.split():
        add(ALLOW, name)
    for name in _IGNORED.split():
        add(ERRNO(0), name)
    # Before its third version, Landlock lets a read-only open truncate the file.
    for name, flags in (("open", 1), ("openat", 2)):
        add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    # Threads, but no processes. A filter cannot see clone3's flags, and libc falls back to clone without it.
    add(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    add(ERRNO(errno.ENOSYS), "clone3")
    add(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # to read its own limits
    add(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))  # for asyncio
    # A real lock could hold up another process. These report success and take none, which will do for sqlite3.
    add(ERRNO(0), "flock")
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        add(ERRNO(0), "fcntl", Arg(1, MASKED_EQ, _LOW_32_BITS, command))
    # The other commands take leases or send signals.
    for command in (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL):
        add(ALLOW, "fcntl", Arg(1, MASKED_EQ, _LOW_32_BITS, command))
    for command in (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        add(ALLOW, "ioctl", Arg(1, MASKED_EQ, _LOW_32_BITS, command))

    for name in ("kill", "tgkill"):
        add(ALLOW, name, Arg(0, EQ, _OWN_PID))
    # Compiling takes longer than a small test does, so it is done here, once.
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        compiled = file.read()
    placeholder = struct.pack("I", _OWN_PID)
    prctl = ctypes.CDLL(None, use_errno=True).prctl

    def enter() -> None:
        instructions = compiled.replace(placeholder, struct.pack("I", os.getpid()))
        program = _Program(len(instructions) // _INSTRUCTION_BYTES, instructions)
        if prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0):
            raise OSError(ctypes.get_errno(), "The kernel refused the seccomp filter")

    return enter

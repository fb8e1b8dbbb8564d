"""Allow the system calls that computing needs, and no others, through seccomp."""

import ctypes
import errno
import fcntl
import os
import socket
import tempfile
import termios

import pyseccomp as seccomp

from eigenlings.sandbox import libc

_CLONE_THREAD, _SOCKET_TYPE_MASK = 0x10000, 0xF
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _INSTRUCTION_BYTES = 22, 2, 8

# No network, processes, signals to others, links, locks, modes, owners, or memory outside the
# address space. Landlock or the bare root decides which files a call can name.
_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate
    fsync fdatasync getdents getdents64 getcwd chdir fchdir umask
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise mbind membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack
    restart_syscall alarm setitimer getitimer pause nanosleep clock_nanosleep
    poll ppoll select pselect6 clock_gettime clock_getres gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrandom getrlimit
    epoll_create1 epoll_ctl epoll_wait epoll_pwait recvfrom getsockname
    exit exit_group
"""
# The allowed fcntl commands. F_SETOWN is excluded because it can signal another process. Locks and
# leases are excluded because they can block another process.
_FCNTLS = (
    fcntl.F_DUPFD,
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
)


class _FilterProgram(ctypes.Structure):
    """The kernel's struct sock_fprog."""

    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class SyscallRules:
    """The seccomp filter. It is compiled once here, and not again in every fork."""

    def __init__(self) -> None:
        with tempfile.TemporaryFile() as file:
            _filter().export_bpf(file)
            file.seek(0)
            compiled = file.read()
        self._program = _FilterProgram(len(compiled) // _INSTRUCTION_BYTES, compiled)

    def apply(self) -> None:
        libc.call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(self._program), 0, 0)


def _filter() -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def add(action: int, name: str, *conditions: seccomp.Arg) -> None:
        # Each architecture lacks some of the names.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    for name in _ALLOWED.split():
        add(seccomp.ALLOW, name)
    for command in _FCNTLS:
        add(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        add(seccomp.ALLOW, name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(seccomp.ALLOW, name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    add(seccomp.ALLOW, "prlimit64", seccomp.Arg(0, seccomp.EQ, 0))
    add(seccomp.ALLOW, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # asyncio needs a socket pair to wake its event loop. Such a pair cannot connect to anything
    # else.
    local, stream = seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), socket.SOCK_STREAM
    add(
        seccomp.ALLOW,
        "socketpair",
        local,
        seccomp.Arg(1, seccomp.MASKED_EQ, _SOCKET_TYPE_MASK, stream),
    )
    add(seccomp.ALLOW, "sendto", seccomp.Arg(4, seccomp.EQ, 0))
    add(seccomp.ALLOW, "ioctl", seccomp.Arg(1, seccomp.EQ, termios.FIONBIO))
    # These errors make the C library and Python fall back on calls that can be filtered.
    add(seccomp.ERRNO(errno.ENOSYS), "clone3")
    add(seccomp.ERRNO(errno.ENOTTY), "ioctl", seccomp.Arg(1, seccomp.NE, termios.FIONBIO))
    return rules

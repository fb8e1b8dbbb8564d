"""Load the libraries once, and fork a sandboxed worker for each request.

Every worker inherits the server's memory. So the server starts as a new interpreter, and never
receives a submission or a secret. The server's standard input is a socket to the judge, and the
server exits when that socket closes.
"""

import contextlib
import functools
import gc
import importlib
import itertools
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from typing import NoReturn

from eigenlings.forking import die_with
from eigenlings.sandbox import SEPARATE_USERS, self_test
from eigenlings.sandbox.confinement import Confinement
from eigenlings.worker import requests


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    control = socket.socket(fileno=0)
    setup: requests.Prepare = requests.decode(control.recv(requests.MAX_BYTES))
    with contextlib.ExitStack() as cleanup:
        confinement = Confinement(
            setup.method, setup.libraries, setup.private, setup.memory_mb, setup.disk_mb, cleanup
        )
        # This slow import comes after the sandbox's set-up, so that a missing method fails fast.
        importlib.import_module("eigencheck.runtime.serving")
        if flaws := self_test.flaws(confinement, setup.private):
            sys.exit(flaws)
        control.send(requests.encode(requests.Prepared(confinement.scratches)))
        _preload(setup.preloads)
        _fork_on_request(control, confinement)
    os._exit(0)


def _fork_on_request(control: socket.socket, confinement: Confinement) -> None:
    server, users = os.getpid(), itertools.cycle(SEPARATE_USERS)
    workers: dict[str, tuple[int, int]] = {}  # a process and its user, by scratch folder
    released: list[int] = []
    while True:
        message, streams, _, _ = socket.recv_fds(control, requests.MAX_BYTES, 3)
        match requests.decode(message) if message else None:
            case requests.Start(scratch, preloads):
                _preload(preloads)
                if len(taken := {user for _, user in workers.values()}) == len(SEPARATE_USERS):
                    sys.exit(f"the limit is {len(taken)} workers at once; lower --jobs")
                user = next(user for user in users if user not in taken)
                if (worker := os.fork()) == 0:
                    control.detach()
                    last_step = functools.partial(die_with, server)
                    _become_worker(
                        streams, functools.partial(confinement.apply, scratch, user, last_step)
                    )
                workers[scratch] = worker, user
                for stream in streams:
                    os.close(stream)
            case requests.Release(scratch):
                released.append(workers.pop(scratch)[0])
                os.kill(released[-1], signal.SIGKILL)
            case _:
                break
        released = [pid for pid in released if not os.waitpid(pid, os.WNOHANG)[0]]
    for pid in released:
        os.waitpid(pid, 0)


def _preload(libraries: list[str]) -> None:
    from eigencheck.runtime.libraries import preload

    gc.disable()
    for library in libraries:
        preload(library)
    # Otherwise the garbage collector touches every page, and each fork has to copy it.
    gc.freeze()
    gc.enable()


def _become_worker(streams: list[int], confine: Callable[[], None]) -> NoReturn:
    from eigencheck.runtime.serving import serve

    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        # Use a separate process group. gVisor sends SIGHUP to a whole group if one member ends
        # while another is suspended.
        os.setpgid(0, 0)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        # Stop at the highest open descriptor. The limit can be a billion, which takes minutes.
        os.closerange(3, max(map(int, os.listdir("/proc/self/fd"))) + 1)  # noqa: PTH208
        confine()
        serve()
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
    os._exit(1)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"{error.filename or ''} {error.strerror or error}")

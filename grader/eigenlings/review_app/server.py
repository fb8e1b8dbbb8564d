"""Serve the review app on this machine, until the instructor stops it."""

import contextlib
import socket
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from eigenlings.errors import UsageError
from eigenlings.grading.output_folder import FolderBusy
from eigenlings.review_app.app import create_app
from eigenlings.review_app.desk import Desk
from eigenlings.review_app.guards import Guard

LOOPBACK = "127.0.0.1"


def serve(path: Path, port: int, open_browser: bool) -> Iterator[str]:
    """Run the app's web server until the instructor presses Ctrl+C.

    This generator yields the lines to print: the app's address at startup, and the status of the
    output files at shutdown.
    """
    guard = Guard()
    with contextlib.closing(Desk(path)) as desk:
        server = listening_server(desk, guard, port)
        try:
            desk.outputs.update()  # also imports adjustments.csv and the markers' files
        except FolderBusy:
            desk.outputs.note_a_change()
        desk.outputs.start()
        address = f"http://{LOOPBACK}:{server.port}/?token="
        with contextlib.suppress(KeyboardInterrupt):
            yield f"The review app for {desk.book.assignment.name} is at {address}{guard.token}"
            yield "Every decision is saved at once. Press Ctrl+C to stop."
            if open_browser:
                link = address + guard.single_use_token()
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
            server.serve_forever()
        desk.turn.acquire()  # wait for any save in progress, and block new ones
        yield from _finish(desk)


def listening_server(desk: Desk, guard: Guard, port: int) -> BaseWSGIServer:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UsageError(
            f"cannot listen on port {port} ({error.strerror}); give another --port, or none"
        ) from None
    with listener:
        app = create_app(desk, guard)
        return make_server(
            LOOPBACK, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno()
        )


def _finish(desk: Desk) -> Iterator[str]:
    desk.outputs.stop()
    if desk.outputs.is_behind:
        try:
            desk.outputs.update()
        except FolderBusy:
            yield f"Waiting for another run to finish with {desk.path}."
            desk.outputs.update(wait=-1)
    yield f"Stopped. The files in {desk.path} are up to date."


class _Quiet(WSGIRequestHandler):
    def log(self, *_: Any) -> None:
        """Do not log requests.

        The log would scroll the app's address off the screen, and would show the access token.
        """

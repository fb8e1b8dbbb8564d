"""Block requests to the app from other users and from other web sites."""

import re
import secrets

from flask import Flask, abort, redirect, request
from werkzeug import Response

_THIS_MACHINE = re.compile(r"(?:127\.0\.0\.1|localhost)(?::(?P<port>\d{1,5}))?")
POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    # With no referrer at all, a browser would send a form's Origin as "null".
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(32)
        self._single_use: list[str] = []

    def single_use_token(self) -> str:
        """Return a token that works only once, for opening the browser.

        The token appears on the browser's command line, which other users of the machine can read.
        """
        self._single_use.append(secrets.token_urlsafe(32))
        return self._single_use[-1]

    def protect(self, app: Flask) -> None:
        app.before_request(self._check)
        app.after_request(_with_headers)

    def _check(self) -> Response | None:
        # Accept only these host names, because a web site can point its domain at this machine.
        if not (host := _THIS_MACHINE.fullmatch(request.headers.get("Host", ""))):
            abort(403, "The app answers only at 127.0.0.1 and localhost.")
        origin, is_reading = request.headers.get("Origin"), request.method in ("GET", "HEAD")
        if origin != f"http://{host[0]}" and not (is_reading and origin is None):
            abort(403, "The request did not come from one of the app's own pages.")
        cookie = f"eigenlings-{host['port']}"  # browsers share cookies between ports
        if is_reading and self._admits(request.args.get("token", "")):
            response = redirect("/")  # which takes the token out of the address bar
            response.set_cookie(cookie, self.token, httponly=True, samesite="Lax")
            return response
        if not _is_same(request.cookies.get(cookie, ""), self.token):
            abort(403, "Open the address that `eigenlings review` printed, with its token.")
        return None

    def _admits(self, given: str) -> bool:
        if any(_is_same(given, each) for each in self._single_use):
            self._single_use.remove(given)
            return True
        return _is_same(given, self.token)


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Content-Security-Policy", POLICY)
    return response

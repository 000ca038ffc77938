"""Lets a request in only with the link's token, and only from the app's own pages.

The token is the first part of every path. A cookie would not do: a browser sends it to every port
of the machine, and so to other users' servers.
"""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from werkzeug.exceptions import Forbidden

LOOPBACK = "127.0.0.1"
_REFUSAL = "Open the link that evorisk app printed. It is new each time that the app starts."


@dataclass(frozen=True)
class Guard:
    site: WSGIApplication
    token: str

    def __call__(self, environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        host, port = environ.get("HTTP_HOST"), environ["SERVER_PORT"]
        token = shift_path_info(environ) or ""
        is_allowed = (
            secrets.compare_digest(token.encode(), self.token.encode())
            and host in (f"{LOOPBACK}:{port}", f"localhost:{port}")
            and environ.get("HTTP_ORIGIN") in (None, f"http://{host}")
        )
        answer: WSGIApplication = self.site if is_allowed else Forbidden(_REFUSAL)
        return answer(environ, respond)

"""Starts the app, or finds the one that already serves a folder."""

import secrets
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from cheroot.wsgi import Server
from filelock import FileLock, Timeout

from evorisk.app.guard import LOOPBACK, Guard
from evorisk.app.site import create_site
from evorisk.app.workspace import Workspace, make_private
from evorisk.errors import InputError, Option
from evorisk.files import write_files

_LINK, _OPENER = "link", "open.html"


def serve(folder: Path, port: int, *, browse: bool, tell: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `tell` is given the lines to print."""
    own = folder / ".server"
    make_private(own)

    def announce(link: str) -> None:
        tell(link)
        if browse:  # Other users can read a program's arguments, so the link goes in a file.
            opener = f'<meta http-equiv="refresh" content="0; url={link}">'
            write_files({own / _OPENER: opener.encode()}, force=True)
            webbrowser.open((own / _OPENER).absolute().as_uri())

    try:
        lock = FileLock(own / "lock").acquire(blocking=False)
    except Timeout:
        tell("The app is already running:")
        announce((own / _LINK).read_text())
        return
    with lock, running(folder, port) as link:
        write_files({own / _LINK: link.encode()}, force=True)
        tell(f"Tables and runs are kept in {folder}. To stop, press Ctrl-C. The app is at:")
        announce(link)
        while True:
            time.sleep(60)


@contextmanager
def running(folder: Path, port: int = 0) -> Iterator[str]:
    """Serve on other threads, and yield the link. Port 0 is any that is free."""
    workspace, token = Workspace(folder), secrets.token_urlsafe(24)
    server = Server((LOOPBACK, port), Guard(create_site(workspace), token), shutdown_timeout=1)
    try:
        server.prepare()
    except OSError as error:
        raise InputError(
            f"Port {port} is not free. Choose another ", Option("port"), "."
        ) from error
    Thread(target=server.serve, daemon=True).start()
    try:
        yield f"http://{LOOPBACK}:{server.bind_addr[1]}/{token}/"
    finally:
        server.stop()
        workspace.runs.close()

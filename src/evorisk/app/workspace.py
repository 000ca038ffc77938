"""The app's folder, which only its user can open: `tables` has the uploads, and `runs` the runs."""

from pathlib import Path
from typing import cast

from flask import current_app

from evorisk.app.runs import Runs
from evorisk.app.uploads import Uploads
from evorisk.errors import InputError


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        for name in ("tables", "runs"):
            make_private(self.folder / name)
        self.uploads, self.runs = Uploads(self.folder / "tables"), Runs(self.folder / "runs")


def workspace() -> Workspace:
    """Return that of the request in hand."""
    return cast("Workspace", current_app.extensions["workspace"])


def make_private(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise InputError(f"Cannot keep runs in {folder}: {error.strerror}.") from error

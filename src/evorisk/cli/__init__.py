"""The `evorisk` command. Each subcommand only parses, calls a workflow and prints."""

import io
import sys

from evorisk.cli.commands import app
from evorisk.cli.terminal import complain
from evorisk.errors import InputError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A header may be beyond the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        complain(f"Error: {error}")
        sys.exit(2)

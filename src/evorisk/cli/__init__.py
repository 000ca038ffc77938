"""The `evorisk` command. Each subcommand only parses, calls a workflow and prints."""

import sys

from evorisk.cli.commands import app
from evorisk.cli.terminal import complain
from evorisk.errors import InputError


def main() -> None:
    try:
        app()
    except InputError as error:
        complain(f"Error: {error}")
        sys.exit(2)

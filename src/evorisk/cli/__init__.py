"""The `evorisk` command. Each subcommand only parses, calls a workflow and prints.

Nothing is loaded before `main` is ready for Ctrl-C.
"""

import gc
import io
import os
import sys


def main() -> None:
    try:
        from evorisk.cli.interrupts import plain_interrupts

        with plain_interrupts():
            _run()
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> None:
    gc.set_threshold(50_000)  # At 700, looking for cycles takes a tenth of a short command.
    from evorisk.cli.commands import app
    from evorisk.cli.terminal import complain, showing_notices
    from evorisk.errors import InputError, on_command_line, worded

    if isinstance(sys.stdout, io.TextIOWrapper):  # A header may be beyond the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with showing_notices():
            app()
    except InputError as error:
        complain(f"Error: {worded(error.parts, on_command_line)}")
        sys.exit(2)
    except OSError as error:  # Our own files name themselves, so this is a pipe or a spool.
        complain(f"Error: cannot write the results: {error.strerror}.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Else Python would fail again as it exits.
        sys.exit(2)

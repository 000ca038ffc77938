"""`--cluster`: sends a command's jobs to a Dask scheduler, through joblib."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

from typer import Option

from evorisk.cli import options
from evorisk.errors import InputError

_SECONDS = 10
_OPTION = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask scheduler for the jobs. Its workers get the table."),
]
_UNENCRYPTED = Annotated[
    bool,
    Option(
        "--allow-unencrypted", help="Let --cluster send patients' rows over a network without TLS."
    ),
]


def with_cluster(command: options.Command) -> options.Command:
    @wraps(command)
    def run(*, cluster: str | None, allow_unencrypted: bool | None, **arguments: Any) -> None:
        with ExitStack() as stack:
            if cluster is not None:
                stack.enter_context(_connected(cluster, bool(allow_unencrypted)))
            command(**arguments)

    return options.offering(run, {"cluster": _OPTION, "allow_unencrypted": _UNENCRYPTED})


@contextmanager
def _connected(address: str, allow_unencrypted: bool) -> Iterator[None]:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise InputError(
            '--cluster needs Dask. In evorisk\'s folder: pip install ".[cluster]"'
        ) from None
    from importlib.metadata import version

    from evorisk.runtime.cluster import ALLOW_UNENCRYPTED, check_address, check_cluster

    with ExitStack() as stack:
        stack.enter_context(
            import_module("dask").config.set({ALLOW_UNENCRYPTED: allow_unencrypted})
        )
        check_address(address)
        try:
            client = stack.enter_context(distributed.Client(address, timeout=_SECONDS))
            client.wait_for_workers(1, timeout=_SECONDS)
            check_cluster(client)
            versions = set(client.run(version, "evorisk").values())
        except InputError:
            raise
        except ImportError:
            versions = set()
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"--cluster: found no scheduler with a worker at {address} ({error})."
            ) from None
        if versions != {version("evorisk")}:
            raise InputError(f"--cluster: install evorisk {version('evorisk')} on every worker.")
        with import_module("joblib").parallel_config("dask", client=client):
            yield

"""What the benchmarks share: peers in their own environments, a clock and a printed table."""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

HERE = Path(__file__).resolve().parent
THREADS = 2
EVORISK = (sys.executable, "-m", "evorisk")
# A child's peak memory starts from its parent's, so a small process starts each command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Process(NamedTuple):
    output: str
    seconds: float
    mebibytes: float


def process(command, folder):
    launch = [sys.executable, "-c", _LAUNCHER, *command]
    done = subprocess.run(launch, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    return Process(output, *map(float, figures.split()))


def run_peer(name, environment="main", **arguments):
    """Call `script.function` from `peers/`, with arrays and numbers, and return its result."""
    script, function = name.split(".")
    python = HERE.parent / ".peers" / environment / "bin/python"
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "in.npz"), **arguments)
        command = [python, HERE / "peers" / f"{script}.py", function, folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(folder, "out.json").read_text())


def one_hot(train, test):
    """Return the two tables as numbers, with NaN for a blank."""
    both = pl.concat([train, test])
    texts = [series.name for series in both if series.dtype == pl.String]
    numbers = (both.to_dummies(texts) if texts else both).cast(pl.Float64).to_numpy()
    return {"train": numbers[: len(train)], "test": numbers[len(train) :]}


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def peak_mebibytes():
    """Read Linux's own figure: `ru_maxrss` starts from the parent's peak."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def show(table):
    settings = {"tbl_cols": -1, "tbl_rows": -1, "tbl_width_chars": 250, "float_precision": 4}
    with pl.Config(tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True, **settings):
        print(pl.DataFrame(table), flush=True)

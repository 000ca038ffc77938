"""The peer's end of `harness.run_peer`."""

import json
import sys
import warnings
from pathlib import Path

import numpy as np


def serve(*functions):
    """Call the function that the command line names, on the arrays in its folder."""
    name, folder = sys.argv[1], Path(sys.argv[2])
    arguments = {k: v if v.ndim else v.item() for k, v in np.load(folder / "in.npz").items()}
    warnings.simplefilter("ignore")
    result = next(f for f in functions if f.__name__ == name)(**arguments)
    (folder / "out.json").write_text(json.dumps(result, default=lambda value: value.tolist()))

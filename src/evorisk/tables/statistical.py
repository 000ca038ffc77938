"""The files of SPSS, Stata and SAS."""

import io
from typing import Any

import polars as pl
import pyreadstat

from evorisk.errors import InputError
from evorisk.tables import limits
from evorisk.tables.spelling import spelled

_READERS: dict[str, Any] = {
    ".dta": pyreadstat.read_dta,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".sav": pyreadstat.read_sav,
    ".xpt": pyreadstat.read_xport,
    ".zsav": pyreadstat.read_sav,
}
SUFFIXES = tuple(_READERS)


def read_statistical(data: bytes, suffix: str) -> pl.DataFrame:
    """Return the table, with labels in place of codes and with missing codes blank."""
    read = _READERS[suffix]
    try:
        _, about = read(io.BytesIO(data), metadataonly=True, output_format="dict")
        limits.check_shape(about.number_rows or 0, about.number_columns)
        table, about = read(io.BytesIO(data), output_format="polars")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError) as error:
        raise InputError(f"it cannot be read as a {suffix} file ({error}).") from error
    labelled = [
        pl.Series(name, [labels.get(code, spelled(code)) for code in table[name]], pl.String)
        for name, labels in about.variable_value_labels.items()
    ]
    return pl.DataFrame(table).with_columns(labelled)

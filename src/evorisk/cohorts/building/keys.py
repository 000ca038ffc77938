"""The patient and the day of each row, by which tables are joined, and rows that share them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from evorisk.columns.reading import blank_cells
from evorisk.errors import listed
from evorisk.tables.spelling import folded, spelled

# No header that is read can have a line break, so these names are free.
PATIENT, VISIT, RIVAL = "\npatient", "\nvisit", "\nrival"
_EXAMPLES = 3


@dataclass
class Log:
    """What became of the rows, and the cells that clashed. Both are for the terminal alone.

    `rivals` has, under each column's folded name, the values that clashed at a visit.
    """

    flow: list[str] = field(default_factory=list)
    clashes: list[str] = field(default_factory=list)
    rivals: dict[str, list[pl.DataFrame]] = field(default_factory=dict)

    def clash(self, keys: pl.DataFrame, values: pl.Series) -> None:
        """`keys` has the patient, or the visit, of each of the values that clash."""
        name, places = values.name, keys.unique(maintain_order=True)
        if VISIT in keys:
            rivals = keys.select(PATIENT, VISIT).hstack([values.alias(RIVAL)]).drop_nulls()
            self.rivals.setdefault(folded(name), []).append(rivals)
        some = (" on ".join(map(spelled, row)) for row in places.head(_EXAMPLES).rows())
        noun = "visit" if places.width > 1 else "patient"
        self.clashes.append(
            f'"{name}" has different values for one {noun} ({places.height:,} in all, such as '
            f"{listed(some)}). It is left blank there."
        )


def patients_of(series: pl.Series) -> pl.Series:
    """Spell IDs alike, whichever file they come from."""
    texts = without_blanks(series).cast(pl.String).str.strip_chars()
    return (texts.str.strip_suffix(".0") if series.dtype.is_float() else texts).alias(PATIENT)


def tidied(table: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([without_blanks(series) for series in table])


def without_blanks(series: pl.Series) -> pl.Series:
    if series.dtype != pl.String and not series.dtype.is_float():
        return series
    distinct = series.unique()
    blanks = distinct.filter(blank_cells(distinct)).drop_nulls()
    return series.set(series.is_in(blanks.implode()), None) if len(blanks) else series


def comparable(name: str) -> pl.Expr:
    """Give cells a form in which `5.60` is `5.6`, and letter case does not count."""
    text = pl.col(name).cast(pl.String).str.strip_chars()
    return text.cast(pl.Float64, strict=False).cast(pl.String).fill_null(text.str.to_lowercase())


def merged(table: pl.DataFrame, keys: Sequence[str], log: Log) -> pl.DataFrame:
    """Make one row of those with the same keys. A cell on which they differ is left blank."""
    is_shared = table.select(pl.struct(keys).is_duplicated()).to_series()
    if not is_shared.any():
        return table
    # polars would take a name such as `^a$` for a pattern, so the columns go by their places.
    names = {str(place): name for place, name in enumerate(table.columns) if name not in keys}
    shared = table.filter(is_shared)
    shared.columns = [name if name in keys else str(i) for i, name in enumerate(table.columns)]
    counted = (comparable(p).drop_nulls().n_unique().alias(f"{p} values") for p in names)
    rows = shared.group_by(keys, maintain_order=True).agg(
        pl.col(*names).drop_nulls().first(), *counted
    )
    for place, name in names.items():
        if (clashes := rows[f"{place} values"] > 1).any():
            places = rows.filter(clashes).select(keys)
            cells = shared.select(*keys, place).join(places, keys, "semi", maintain_order="left")
            log.clash(cells.select(keys), cells[place].alias(name))
            rows = rows.with_columns(pl.when(~clashes).then(place))
    rows = rows.select(shared.columns)
    rows.columns = table.columns
    return pl.concat([table.filter(~is_shared), rows])

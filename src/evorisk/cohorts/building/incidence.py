"""Follows each patient from a first healthy visit to the first at which the condition holds."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from evorisk.cohorts.building.days import OTHER_DAY, OtherDates
from evorisk.cohorts.building.keys import PATIENT, RIVAL, VISIT, Log
from evorisk.columns.hints import Description, Hints
from evorisk.errors import InputError, Option, counted
from evorisk.matching.conditions import condition_columns, condition_values
from evorisk.matching.finding import Finder
from evorisk.tables.frames import without
from evorisk.tables.spelling import find_column, folded

EVENT, DAYS = "event", "days"


def incident(
    visits: pl.DataFrame,
    condition: str,
    units: dict[str, str],
    dates: Sequence[OtherDates],
    log: Log,
) -> pl.DataFrame:
    """Return each patient's baseline visit, with `event` and `days`. The visits are in order."""
    for name in (EVENT, DAYS):
        if taken := find_column(name, visits.columns):
            raise InputError(
                Option("incident"), f' writes a column "{taken}". Rename the one there is.'
            )
    try:
        answers = _judged(visits, condition, units, log)
    except InputError as error:
        raise InputError(Option("incident"), ": ", *error.parts) from error
    ill, day = pl.col("ill"), pl.col(VISIT)
    judged = visits.select(PATIENT, VISIT).with_row_index().with_columns(ill=answers)
    people = (
        judged.drop_nulls("ill")
        .group_by(PATIENT, maintain_order=True)
        .agg(
            pl.col("index").first(),
            was_ill=ill.first(),
            visits=pl.len(),
            event=ill.any().cast(pl.Int8),
            days=(day.filter(ill).min().fill_null(day.last()) - day.first()).dt.total_days(),
        )
    )
    well = people.filter(~pl.col("was_ill"))
    followed = well.filter(pl.col("visits") > 1)
    untested = visits[PATIENT].n_unique() - people.height
    log.flow += [
        f"Left out, as never tested for the condition: {untested:,}.",
        f"Left out, as ill at their first test: {people.height - well.height:,}.",
        f"Left out, as never tested again: {well.height - followed.height:,}.",
    ]
    if followed.is_empty():
        raise InputError(
            Option("incident"), ": no one is left. ", " ".join(log.flow[-3:]), " Check its units."
        )
    baselines = visits[followed["index"]]
    _require_no_later(baselines.select(PATIENT, VISIT), dates)
    median, cases = np.median(followed[DAYS].to_numpy()), followed[EVENT].sum()
    log.flow += [
        f"{counted(followed.height, 'patient')} {'is' if followed.height == 1 else 'are'} "
        f"followed, for a median of {counted(round(median), 'day')}, and "
        f"{cases:,} {'falls' if cases == 1 else 'fall'} ill.",
        "An event is dated when it was detected. It began at some time after the test before.",
    ]
    return baselines.hstack(followed.select(EVENT, DAYS))


def _judged(visits: pl.DataFrame, condition: str, units: dict[str, str], log: Log) -> pl.Series:
    """Say whether the condition holds at each visit. Values that clash answer if they all agree."""
    described = {name: Description(unit=unit, unit_source="header") for name, unit in units.items()}
    names = condition_columns(condition, visits.columns)
    rows = pl.DataFrame([visits[name] for name in (PATIENT, VISIT, *names)])
    for name in names:
        if rivals := log.rivals.get(folded(name)):
            rows = _with_each(rows, name, rivals)
    values = condition_values(condition, Finder(rows, Hints(described=described)))
    ill = pl.Series("ill", values, nan_to_null=True) == 1
    if rows.height == visits.height:
        return ill
    answers = (
        rows.select(PATIENT, VISIT, ill)
        .group_by(PATIENT, VISIT, maintain_order=True)
        .agg(some=pl.col("ill").max(), every=pl.col("ill").min())
    )
    agree = answers["some"] == answers["every"]
    if unsure := (~agree).sum():
        log.flow.append(
            f"Visits not judged, as their values disagree on the condition: {unsure:,}."
        )
    return answers.select(ill=pl.when(agree).then("some")).to_series()


def _with_each(rows: pl.DataFrame, name: str, rivals: list[pl.DataFrame]) -> pl.DataFrame:
    """Repeat a visit's row for each of the values that stood for one of its cells."""
    keys = [PATIENT, VISIT]
    own = rows.select(keys).hstack([rows[name].alias(RIVAL)]).drop_nulls()
    values = pl.concat([own, *rivals], how="vertical_relaxed").unique()
    return (
        without(rows, [name])
        .join(values, keys, "left", maintain_order="left")
        .rename({RIVAL: name})
    )


def _require_no_later(baselines: pl.DataFrame, dates: Sequence[OtherDates]) -> None:
    for other in dates:
        keys = [key for key in (PATIENT, VISIT) if key in other.rows]
        later = baselines.join(other.rows, keys).filter(pl.col(OTHER_DAY) > pl.col(VISIT))
        if later.height:
            patient, baseline, day = later.sort(PATIENT).select(PATIENT, VISIT, OTHER_DAY).row(0)
            raise InputError(
                f'In {other.file}, "{other.column}" lies after the baseline of '
                f'{counted(later[PATIENT].n_unique(), "patient")} (for "{patient}", {day} after '
                f"{baseline}), so its row may tell of what happened later. If it dates the row's "
                "values, put them in a table that has it under the header of ",
                Option("date"),
                ". If they were all known at the baseline, remove the column.",
                column=other.column,
            )

"""The report's sections on who was studied, and on how their table was read."""

from collections.abc import Iterator
from functools import partial

from evorisk.columns.column import FEWEST
from evorisk.reports import masking
from evorisk.reports.document import Block, Flow, Grid, Plot, Points
from evorisk.reports.figures.cohort import correlation_figure
from evorisk.reports.masking import counted, masked
from evorisk.reports.wording import NOT_ESTIMABLE, in_deviations, typeset
from evorisk.studies.characteristics import MOST_COLUMNS, Characteristic
from evorisk.studies.correlation import Correlations
from evorisk.studies.results import Results, Study
from evorisk.tables.spelling import spelled

_INDENT = "\N{EM SPACE}"


def cohort_blocks(results: Results) -> Iterator[Block]:
    study, described = results.study, results.portrait.characteristics
    sizes = (study.rows - study.positives, study.positives)
    yield _flow(results)
    well, ill = masked(sizes)
    yield Grid(
        "Characteristics",
        ("Column", f"Non-cases ({well})", f"Cases ({ill})", "Difference", "Blank in each"),
        [row for column in described for row in _rows(column, sizes)],
    )
    yield (
        "Measurements show the median and the quartiles, and the difference of the means in "
        f"standard deviations. {masking.NOTE}"
        + f" At most {MOST_COLUMNS} columns are described."
        * (len(described) == MOST_COLUMNS)
    )
    yield correlation_plot(results.portrait.correlations)


def correlation_plot(correlations: Correlations) -> Plot:
    caption = "Pearson's, with blanks filled. The outcome is last."
    if correlations.left_out:
        caption += f" The {correlations.left_out:,} inputs least related to it are not shown."
    return Plot("Correlations", caption, partial(correlation_figure, correlations))


def reading_blocks(results: Results) -> Iterator[Block]:
    if findings := results.findings:
        yield Points([f"{f.level.capitalize()}: {f.message}" for f in findings])
    shares = results.model.importance_
    rows = [
        (c.name, c.kind, f"{shares[c.name]:.1%}" if c.name in shares else "", c.detail)
        for c in results.study.audit.columns
    ]
    yield Grid("Columns", ("Column", "Kind", "Importance", "Holds"), rows, wordy=True)


def _flow(results: Results) -> Flow:
    study = results.study
    lost = {"blank": study.blank_outcomes, "neither positive nor negative": study.other_outcomes}
    total = study.rows + sum(lost.values())
    exact = not any(0 < count < FEWEST for count in lost.values())
    well, ill = masked([study.rows - study.positives, study.positives])
    left_out = [f"{counted(n)} left out: the outcome is {why}" for why, n in lost.items() if n]
    return Flow(
        [
            (
                f"{total:,} rows" if exact else f"About {round(total, -1):,} rows",
                left_out or ["none left out"],
            ),
            (f"{_kept(study)}: {ill} cases and {well} non-cases", []),
            (_use(results), []),
        ]
    )


def _kept(study: Study) -> str:
    return f"{study.rows:,} rows kept" + f", of {study.patients:,} patients" * (
        study.patients < study.rows
    )


def _use(results: Results) -> str:
    if results.transfer:
        return "All were scored by the model as it is"
    if (summary := results.validation) is None:
        return "All were used to fit the model, and none to test it"
    if summary.folds == 1:
        return (
            f"All were used to fit the model; {summary.rows:,} also tested one fitted on the rest"
        )
    return "All were used to fit the model; each also tested one that was fitted without it"


def _rows(column: Characteristic, sizes: tuple[int, int]) -> Iterator[tuple[str, ...]]:
    """Each class's rows are those with a level, a blank or a measurement, and are masked as one."""
    sides = []
    for side, size in enumerate(sizes):
        counts = [*(pair[side] for pair in column.counts.values()), column.blanks[side]]
        sides.append(masked([*counts, size - sum(counts)], shares=True))
    blanks = (
        " and ".join(texts[-2].partition(" ")[0] for texts in sides) if any(column.blanks) else ""
    )
    for measurement in column.measurements:
        yield (
            measurement.name,
            *map(_quartiles, measurement.quartiles),
            in_deviations(measurement.difference, NOT_ESTIMABLE),
            blanks,
        )
    if not column.measurements:
        yield column.name, "", "", "", blanks
    for level, *cells in zip(column.counts, *sides, strict=False):
        yield _INDENT + level, *cells, "", ""


def _quartiles(values: list[float] | None) -> str:
    if values is None:
        return "too few"
    low, middle, high = map(spelled, values)
    return typeset(f"{middle} ({low} to {high})")

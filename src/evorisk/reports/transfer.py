"""The sections that only a report on another cohort has: the shift, and any recalibration."""

from collections.abc import Iterator
from functools import partial

from evorisk.models.screening import Status
from evorisk.reports.document import Block, Gallery, Grid, Listing, Plot
from evorisk.reports.figures import cohort as figures
from evorisk.reports.masking import counted
from evorisk.reports.wording import FIGURES, in_deviations, shown, typeset
from evorisk.studies.recalibration import FOLDS, RANKING, Recalibrated
from evorisk.studies.results import Results
from evorisk.studies.shift import Moments, Shift


def gain_sentence(local: Recalibrated) -> str:
    gap, change = local.differences["brier"], shown(local.differences, "brier", signed=True)
    verdict = "helps" if gap.high < 0 else "harms" if gap.low > 0 else "brings no clear gain"
    return (
        f"In {FOLDS}-fold cross-validation, recalibration {verdict}: it changes the Brier score by "
        f"{change}, and the cost per person by {shown(local.differences, 'cost', signed=True)}."
    )


def shift_blocks(results: Results) -> Iterator[Block]:
    if (transfer := results.transfer) is None or not transfer.shifts:
        return
    withheld = [f"{counted(n)} {s}" for s, n in transfer.statuses.items() if n and s != Status.OK]
    if withheld:
        yield f"In use, some of these rows would get a status and no risk: {', '.join(withheld)}."
    caption = "This cohort's mean less the fitted one's. The grey band is negligible."
    yield Gallery([Plot("The largest shifts", caption, partial(figures.shifts, results))])
    headings = ("Input", "In fitting", "Here", "Shift", "Out of range")
    yield Grid("Each input", headings, [_row(shift) for shift in transfer.shifts])
    yield "Measurements show the mean and the standard deviation, after clamping."


def recalibration_blocks(results: Results) -> Iterator[Block]:
    local = results.transfer.recalibrated if results.transfer else None
    if not (local and results.validation and (line := local.model.provenance_.recalibration)):
        return
    yield (
        f"The new log odds are {line.intercept:.3f} plus {line.slope:.3f} times the old ones. That "
        f"keeps the order of the patients, and so the AUC. {gain_sentence(local)}"
    )
    old = results.validation.model.estimates
    gains = {name: shown(local.differences, name, signed=True) for name in local.differences}
    rows = [
        (title, shown(old, n), shown(local.estimates, n), gains.get(n, ""))
        for n, (title, _) in FIGURES.items()
        if n not in RANKING
    ]
    yield Grid("The gain", ("Metric", "As it was", "Recalibrated", "Difference"), rows)
    yield Listing("The recalibrated model", local.model.brief_)


def _row(shift: Shift) -> tuple[str, ...]:
    def text(moments: Moments | None) -> str:
        if moments is None:
            return "too few"
        mean, spread = moments
        if shift.outside is None:
            return f"{mean:.1%}"
        return typeset(f"{mean:.4g} ({spread:.3g})")

    difference = in_deviations(shift.difference, "")
    outside = "" if shift.outside is None else counted(shift.outside)
    return shift.name, text(shift.fitted), text(shift.here), difference, outside

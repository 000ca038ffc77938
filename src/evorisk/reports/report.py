"""`report.html`, for `fit` and `evaluate`."""

from evorisk.reports.disclosure import published
from evorisk.reports.document import Section
from evorisk.reports.page import render
from evorisk.reports.sections.cohort import cohort_blocks, reading_blocks
from evorisk.reports.sections.effects import effect_blocks
from evorisk.reports.sections.external import recalibration_blocks, shift_blocks
from evorisk.reports.sections.follow_up import follow_up_blocks
from evorisk.reports.sections.methods import methods_blocks
from evorisk.reports.sections.model import model_blocks
from evorisk.reports.sections.overview import overview
from evorisk.reports.sections.performance import performance_blocks, subgroup_blocks
from evorisk.reports.sections.scores import score_blocks
from evorisk.reports.sections.stability import stability_blocks
from evorisk.reports.sections.tripod import tripod_blocks
from evorisk.reports.wording import METHOD_WORDS
from evorisk.validation.results import Results

_SECTIONS = {
    "Performance": performance_blocks,
    "Follow-up": follow_up_blocks,
    "Against scores": score_blocks,
    "Subgroups": subgroup_blocks,
    "Shift": shift_blocks,
    "Recalibration": recalibration_blocks,
    "The model": model_blocks,
    "Curves and ratios": effect_blocks,
    "Stability": stability_blocks,
    "The cohort": cohort_blocks,
    "How the table was read": reading_blocks,
    "Methods": methods_blocks,
    "TRIPOD+AI": tripod_blocks,
}


def report_page(results: Results) -> bytes:
    results = published(results)
    sections = [Section(title, list(blocks(results))) for title, blocks in _SECTIONS.items()]
    noun = "model" if results.model.additive_ is None else METHOD_WORDS[results.model.method].noun
    subject = f"Evaluation of a {noun}" if results.transfer else f"Risk {noun}"
    if results.same_cohort:
        subject += " on rows that it seems to have been fitted on"
    title = f"{subject}: {results.study.outcome.title}"
    if name := results.model.provenance_.title:
        title = f"{subject}: {name}" if results.transfer else name
    return render(
        "report.html",
        title=title,
        results=results,
        overview=overview(results),
        sections=[section for section in sections if section.blocks],
    )

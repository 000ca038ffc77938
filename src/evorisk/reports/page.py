"""Pages: each is one file that opens offline."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from evorisk.reports import figures, summary
from evorisk.reports.document import Document, Plot
from evorisk.studies.results import Results


def _render(template: str, plots: Mapping[str, Figure], **values: Any) -> bytes:
    templates = Environment(
        loader=PackageLoader("evorisk.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    drawn = {name: figures.to_svg(figure, name) for name, figure in plots.items()}
    return templates.get_template(template).render(plots=drawn, summary=summary, **values).encode()


def report_page(results: Results) -> bytes:
    model, plots = results.model, {}
    if validation := results.validation:
        plots["roc"] = figures.roc_figure(validation, model.title)
        plots["calibration"] = figures.calibration_figure(validation, model.title)
        if validation.auc_by_size:
            plots["size"] = figures.size_figure(validation)
    if (selection := getattr(model, "selection_", None)) and selection.generations:
        plots["selection"] = figures.selection_figure(selection)
    return _render("report.html", plots, results=results, study=results.study, model=model)


def document_page(document: Document) -> bytes:
    blocks = enumerate(document.blocks)
    plots = {f"plot{i}": block.draw() for i, block in blocks if isinstance(block, Plot)}
    return _render("document.html", plots, document=document)

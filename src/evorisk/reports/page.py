"""Pages: each is one file that opens offline."""

from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from evorisk.reports import figures, summary
from evorisk.reports.document import Block, Document, Plot
from evorisk.reports.explanation import explanation
from evorisk.studies.results import Results


def _render(
    template: str, blocks: Sequence[Block], plots: dict[str, Figure], **values: Any
) -> bytes:
    templates = Environment(
        loader=PackageLoader("evorisk.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    plots |= {f"plot{i}": b.draw() for i, b in enumerate(blocks) if isinstance(b, Plot)}
    drawn = {name: figures.to_svg(figure, name) for name, figure in plots.items()}
    page = templates.get_template(template)
    return page.render(blocks=blocks, plots=drawn, summary=summary, **values).encode()


def report_page(results: Results) -> bytes:
    model, plots = results.model, {}
    if validation := results.validation:
        plots["roc"] = figures.roc_figure(validation, model.title)
        plots["calibration"] = figures.calibration_figure(validation, model.title)
        if validation.auc_by_size:
            plots["size"] = figures.size_figure(validation)
    return _render(
        "report.html", explanation(model), plots, results=results, study=results.study, model=model
    )


def document_page(document: Document) -> bytes:
    return _render("document.html", document.blocks, {}, document=document)

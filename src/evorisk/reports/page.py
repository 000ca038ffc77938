"""`report.html`: one file that opens offline."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from evorisk.reports import figures, summary
from evorisk.studies.results import Results

_FIGURES = {
    "roc": figures.roc_figure,
    "calibration": figures.calibration_figure,
    "size": figures.size_figure,
}


def to_html(results: Results) -> bytes:
    templates = Environment(
        loader=PackageLoader("evorisk.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    validation = results.validation
    plots = validation and {
        name: figures.to_svg(draw(validation), name) for name, draw in _FIGURES.items()
    }
    page = templates.get_template("report.html")
    return page.render(results=results, model=results.model, summary=summary, plots=plots).encode()

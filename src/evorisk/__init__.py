"""Short, validated formulas for the risk of chronic disease, from examination records.

Names are imported on first use, so that a command pays only for the libraries that it needs.
"""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would delay the command's handling of Ctrl-C.
if TYPE_CHECKING:
    from typing import Any

    from evorisk.cohorts.simulated_visits import simulate_visits as simulate_visits
    from evorisk.cohorts.simulator import simulate as simulate
    from evorisk.errors import InputError as InputError
    from evorisk.errors import UnreliableRiskWarning as UnreliableRiskWarning
    from evorisk.models.cnn.classifier import CNNClassifier as CNNClassifier
    from evorisk.models.csga.classifier import CSGAClassifier as CSGAClassifier
    from evorisk.models.csgp.classifier import CSGPClassifier as CSGPClassifier
    from evorisk.models.formula.classifier import FormulaClassifier as FormulaClassifier
    from evorisk.models.selection.selector import GeneticSelector as GeneticSelector
    from evorisk.models.stacking.classifier import GAStackingClassifier as GAStackingClassifier
    from evorisk.models.svm.classifier import SVMClassifier as SVMClassifier
    from evorisk.storage.model_file import load as load
    from evorisk.storage.model_file import save as save
    from evorisk.tables.reading import read_table as read_table
    from evorisk.workflows.auditing import audit as audit
    from evorisk.workflows.building import cohort as cohort
    from evorisk.workflows.comparing import compare as compare
    from evorisk.workflows.demonstration import demo as demo
    from evorisk.workflows.evaluating import evaluate as evaluate
    from evorisk.workflows.explaining import explain as explain
    from evorisk.workflows.exporting import export as export
    from evorisk.workflows.fitting import fit as fit
    from evorisk.workflows.intake.source import open_table as open_table
    from evorisk.workflows.prediction import predict as predict
    from evorisk.workflows.reproduction import reproduce as reproduce
    from evorisk.workflows.scoring import scores as scores
    from evorisk.workflows.showing import show as show
    from evorisk.workflows.sweeping import sweep as sweep

_HOMES = {
    "CNNClassifier": "models.cnn.classifier",
    "CSGAClassifier": "models.csga.classifier",
    "CSGPClassifier": "models.csgp.classifier",
    "FormulaClassifier": "models.formula.classifier",
    "GAStackingClassifier": "models.stacking.classifier",
    "GeneticSelector": "models.selection.selector",
    "InputError": "errors",
    "SVMClassifier": "models.svm.classifier",
    "UnreliableRiskWarning": "errors",
    "audit": "workflows.auditing",
    "cohort": "workflows.building",
    "compare": "workflows.comparing",
    "demo": "workflows.demonstration",
    "evaluate": "workflows.evaluating",
    "explain": "workflows.explaining",
    "export": "workflows.exporting",
    "fit": "workflows.fitting",
    "load": "storage.model_file",
    "open_table": "workflows.intake.source",
    "predict": "workflows.prediction",
    "read_table": "tables.reading",
    "reproduce": "workflows.reproduction",
    "save": "storage.model_file",
    "scores": "workflows.scoring",
    "show": "workflows.showing",
    "simulate": "cohorts.simulator",
    "simulate_visits": "cohorts.simulated_visits",
    "sweep": "workflows.sweeping",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> "Any":
    if name == "__version__":
        return import_module("importlib.metadata").version("evorisk")
    if name == "plots":
        return import_module("evorisk.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'evorisk' has no attribute {name!r}")
    return getattr(import_module(f"evorisk.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__", "plots"]

"""An estimator's parameters as plain data."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evorisk.models.estimator import TableEstimator
from evorisk.models.methods import CLASSIFIERS

_ESTIMATORS = {kind.__name__: kind for kind in CLASSIFIERS.values()}
_NESTING = ("selector", "learners")


def store_settings(estimator: TableEstimator, seed: int) -> dict[str, Any]:
    """Another library's object, such as a selector's scorer, leaves only its name."""

    def plain(value: Any) -> Any:
        match value:
            case np.random.RandomState():
                return seed
            case np.generic() | np.ndarray():
                return value.tolist()
            case None | str() | int() | float():
                return value
            case TableEstimator():
                return {"class": type(value).__name__, "settings": store_settings(value, seed)}
            case Mapping():
                return {str(name): plain(item) for name, item in value.items()}
            case list() | tuple() | set() | frozenset():
                return [plain(item) for item in value]
        return f"<{type(value).__name__}>"

    return {name: plain(value) for name, value in estimator.get_params(deep=False).items()}


def configured(kind: type[TableEstimator], settings: Mapping[str, Any]) -> Any:
    """Return an unfitted estimator with the settings that `store_settings` gave."""

    def nested(value: Any) -> Any:
        if isinstance(value, dict):
            return configured(_estimator(value["class"]), value["settings"])
        return [nested(item) for item in value] if isinstance(value, list) else value

    estimator = kind()
    defaults = estimator.get_params(deep=False)
    for name, stored in settings.items():
        value = nested(stored) if name in _NESTING else stored
        is_tuple = isinstance(defaults[name], tuple) and isinstance(value, list)
        setattr(estimator, name, tuple(value) if is_tuple else value)
    return estimator


def _estimator(name: str) -> type[TableEstimator]:
    from evorisk.models.selection.selector import GeneticSelector  # It is slow to load.

    return GeneticSelector if name == GeneticSelector.__name__ else _ESTIMATORS[name]

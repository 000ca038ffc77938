"""An estimator's settings, in the words of a paper's methods."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from evorisk.learning.prices import checked_prices
from evorisk.models.estimator import TableEstimator
from evorisk.reports.wording import METHOD_WORDS, joined, plural, quoted
from evorisk.tables.spelling import each_spelled, spelled

# These are told elsewhere in the paragraph, or cannot change a result.
_UNLISTED = frozenset(
    {"cost_ratio", "pos_label", "random_state", "n_jobs", "kinds", "missing", "keep"}
    | {"learners", "selector", "evolved_terms", "cv", "algorithm"}
)
_STACK_ONLY = {
    "trees": "boosted trees (stopped early on the held-out fold)",
    "mlp": "a multilayer perceptron (on normal scores)",
}
_KERNELS = {"rbf": "a radial basis kernel", "linear": "a linear kernel"}
_OPERATORS = {
    "+": "addition",
    "-": "subtraction",
    "*": "multiplication",
    "/": "division",
    "log": "logarithm",
    "sqrt": "square root",
    "max": "maximum",
    "min": "minimum",
    ">": "comparison",
    "<=": "comparison",
    "and": "conjunction",
}


def settings_in_words(estimator: TableEstimator) -> list[str]:
    """Return a phrase for each setting that is set, and that bears on this estimator's fit."""
    settings = estimator.get_params(deep=False)
    unused = set(_UNLISTED)
    if settings.get("kernel") != "poly":
        unused.add("degree")
    if settings.get("kernel") == "linear":
        unused.add("gamma")
    if settings.get("exact"):
        unused.add("n_anchors")
    if settings.get("estimator") is not None:
        unused.add("max_depth")
    phrases = (
        _PHRASES[name](value) if name in _PHRASES else f"{_plain(name)} set to {_plain(value)}"
        for name, value in settings.items()
        if name not in unused and value is not None and not _is_empty(value)
    )
    return list(filter(None, phrases))


def learner_in_words(learner: Any) -> str:
    """Name a learner of a stack, with its settings if it was given any."""
    if isinstance(learner, str) and learner in _STACK_ONLY:
        return _STACK_ONLY[learner]
    if isinstance(learner, str) and learner in METHOD_WORDS:
        return f"a {METHOD_WORDS[learner].noun}"
    if isinstance(learner, TableEstimator) and (method := getattr(learner, "method", None)):
        return f"a {METHOD_WORDS[method].noun} ({'; '.join(settings_in_words(learner))})"
    return f"a {_class_name(learner)}"


def _is_empty(value: Any) -> bool:
    return hasattr(value, "__len__") and not hasattr(value, "fit") and len(value) == 0


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Mapping):
        return joined(f"{_plain(item)} for {_plain(name)}" for name, item in value.items())
    if isinstance(value, list | tuple | set):
        return joined(map(_plain, value))
    return spelled(value).replace("_", " ")


def _class_name(value: Any) -> str:
    """A model file keeps only the name of another library's object, in angle brackets."""
    return _plain(value.strip("<>") if isinstance(value, str) else type(value).__name__)


def _directions(monotone: Mapping[str, str | int]) -> Iterator[str]:
    for name, direction in monotone.items():
        verb = "raising" if str(direction).lower() in ("raises", "1") else "lowering"
        yield f'"{name}" only {verb} the risk'


def _prices(prices: Mapping[str, Any]) -> str:
    each = (
        f'{price:g} for "{name}"' + (f' in the panel "{panel}"' if panel else "")
        for name, (price, panel) in checked_prices(prices, list(prices)).items()
    )
    return f"prices, in false alarms per person, of {joined(each)}"


def _operators(operators: Any) -> str:
    names = dict.fromkeys(_OPERATORS.get(n.strip().lower(), n) for n in each_spelled(operators))
    return f"operators limited to {joined(names)}"


_PHRASES: dict[str, Callable[[Any], str]] = {
    "max_terms": lambda n: f"at most {plural(n, 'terms')}",
    "max_symbols": lambda n: f"at most {plural(n, 'symbols')}",
    "max_columns": lambda n: f"at most {plural(n, 'columns')}",
    "force_in": lambda names: f"{quoted(each_spelled(names))} forced in",
    "ban": lambda names: f"{quoted(each_spelled(names))} excluded",
    "operators": _operators,
    "monotone": lambda monotone: joined(_directions(monotone)),
    "terms": lambda terms: f"{quoted(each_spelled(terms))} required among the terms",
    "prices": _prices,
    "population_size": "a population of {:,}".format,
    "generations": lambda n: f"at most {plural(n, 'generations')}",
    "max_seconds": "a time limit of {:g} seconds".format,
    "crossover_rate": "a crossover rate of {:g}".format,
    "mutation_rate": "a mutation rate of {:g}".format,
    "tournament_size": "tournaments of {:,}".format,
    "max_depth": "a depth of at most {:,}".format,
    "max_size": lambda n: f"at most {plural(n, 'symbols')}",
    "parsimony": lambda x: f"a complexity penalty of {x:g}" if x else "no complexity penalty",
    "cut": lambda cut: f"errors counted at {'the best cut' if cut == 'best' else 'a cut of zero'}",
    "max_items": lambda n: f"at most {plural(n, 'lines')}",
    "max_points": lambda n: f"at most {plural(n, 'points')} a line",
    "smoothing": lambda x: f"a smoothing of {x:g} over neighbouring cost ratios" if x else "",
    "channels": lambda pair: f"convolutions of {pair[0]} and {pair[1]} channels",
    "epochs": lambda n: f"at most {plural(n, 'epochs')}",
    "batch_size": "batches of {:,}".format,
    "learning_rate": "a learning rate of {:g}".format,
    "weight_decay": "a weight decay of {:g}".format,
    "kernel": lambda name: _KERNELS.get(name, "a polynomial kernel"),
    "exact": lambda exact: "the exact solver" if exact else "",
    "C": "a margin penalty of {:g}".format,
    "gamma": "a kernel coefficient of {:g}".format,
    "degree": "a degree of {}".format,
    "n_anchors": "kernels centred on {:,} random points".format,
    "estimator": lambda judge: f"subsets judged by a {_class_name(judge)}",
    "scoring": lambda score: f"subsets scored by {_class_name(score)}",
    "caution": lambda x: f"a preference for large subsets of {x:g} standard errors" if x else "",
}

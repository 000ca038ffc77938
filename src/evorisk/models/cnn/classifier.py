"""The convolutional network as an estimator."""

from collections.abc import Collection, Mapping
from importlib.util import find_spec
from typing import Any, ClassVar

import numpy as np

from evorisk.errors import InputError, Option
from evorisk.glm.loss import log_loss
from evorisk.glm.scaling import Scaling
from evorisk.learning.sample import Sample
from evorisk.models.classifier import RiskClassifier
from evorisk.models.cnn.layers import Network, log_odds
from evorisk.models.parameters import Rules, between, whole
from evorisk.models.wording import RISK_LINE
from evorisk.runtime.run import Run

_WATCHED_FOLDS = 8  # One of so many is kept for early stopping.
_PATIENCE = 4  # checkpoints
_LEAST_GAIN = 1e-4  # in log loss


def has_jax() -> bool:
    """Say whether a network can be trained here, without paying to load JAX."""
    try:
        return all(map(find_spec, ("jax", "jaxlib", "optax")))
    except ImportError:  # A site's import hook may refuse a package.
        return False


def require_jax() -> None:
    if not has_jax():
        raise InputError(
            "Training the CNN needs JAX: pip install jax optax. It has no build for Intel Macs or "
            "Windows on ARM. Every other method runs without it, and so does a saved CNN."
        )


def _two_counts(name: Option, value: Any) -> None:
    if np.shape(value) != (2,) or min(value) < 1:
        raise InputError(name, f" must be two counts, such as (8, 16), not {value}.")


class CNNClassifier(RiskClassifier[Network]):
    """The network of Tan and others (2022). It is trained in JAX, and predicts with NumPy alone.

    A dense layer widens the z-scored inputs to a 6 x 6 image. Twice there follow a padded 3 x 3
    convolution, 2 x 2 max pooling with a learned scale and bias, and ReLU. A dense layer and a
    softmax give the risk.

    Parameters
    ----------
    channels : pair of int
        The outputs of the two convolutions.
    epochs : int
        At most so many. Training ends once an eighth of the rows, held out, stops gaining.
    batch_size, learning_rate, weight_decay
        For Adam.
    cost_ratio, pos_label, horizon, kinds, missing, keep, random_state
        As for `FormulaClassifier`.
    n_jobs : int, optional
        Has no effect here: JAX manages its own threads.

    Examples
    --------
    >>> import evorisk
    >>> table = evorisk.simulate(2_000, seed=0)
    >>> model = evorisk.CNNClassifier(random_state=0).fit(table.drop("Class"), table["Class"])
    >>> model.predict_proba(table).shape
    (2000, 2)
    """

    method, title = "cnn", "CNN"
    rules: ClassVar[Rules] = {
        **RiskClassifier.rules,
        "channels": _two_counts,
        "epochs": whole(1),
        "batch_size": whole(1),
        "learning_rate": between(0, 1),
        "weight_decay": between(0, 100),
    }

    def __init__(
        self,
        *,
        cost_ratio: float | str = 1,
        pos_label: Any = None,
        horizon: float | None = None,
        channels: tuple[int, int] = (8, 16),
        epochs: int = 200,
        batch_size: int = 128,
        learning_rate: float = 0.01,
        weight_decay: float = 0.3,
        kinds: Mapping[str, str] | None = None,
        missing: Mapping[str, Any] | None = None,
        keep: Collection[str] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.cost_ratio = cost_ratio
        self.pos_label = pos_label
        self.horizon = horizon
        self.channels = channels
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.kinds = kinds
        self.missing = missing
        self.keep = keep
        self.random_state = random_state
        self.n_jobs = n_jobs

    def check_parameters(self) -> None:
        super().check_parameters()
        require_jax()

    def learn(self, sample: Sample, run: Run) -> Network:
        require_jax()
        from evorisk.models.cnn.training import Rates, checkpoints  # Only fitting loads JAX.

        scaling = Scaling.of(sample.inputs)
        table, cases = scaling(sample.inputs), sample.target.cases
        train, watched = sample.splits(_WATCHED_FOLDS, run.seed)[0]
        rates = Rates(float(self.learning_rate), float(self.weight_decay))
        rng = np.random.default_rng(run.seed)
        training = checkpoints(
            table[train], cases[train], self.channels, self.batch_size, rates, rng
        )
        table, cases = table[watched].astype(np.float32), cases[watched]
        best, least, idle = None, np.inf, 0
        with run.interruptible():
            for checkpoint in training:
                loss = log_loss(cases, log_odds(np, checkpoint.weights, table))
                if loss < least:
                    best = checkpoint.weights
                idle = 0 if loss < least - _LEAST_GAIN else idle + 1
                least = min(least, loss)
                run.report(min(checkpoint.epochs / self.epochs, 1))
                if idle >= _PATIENCE or checkpoint.epochs >= self.epochs:
                    break
        if best is None:
            run.raise_if_stopped()
            raise InputError("Training diverged. Lower the learning_rate.")
        return Network(scaling, best)

    def _lines(self) -> list[str]:
        blocks = (self.model_.weights.first, self.model_.weights.second)
        channels = " and ".join(str(len(block.bias)) for block in blocks)
        return [RISK_LINE, f"score = the output of a network with {channels} channels"]

"""A logistic regression on z-scores, whose ridge penalty is chosen on held-out rows.

On each split the penalties are tried from the strongest down. Each fit starts from the last one's
weights and information matrix. Held-out rows get a weight of 0, so the table is never copied.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evorisk.arrays import Flags, Floats, Integers
from evorisk.glm.loss import LogisticLoss, log_loss
from evorisk.glm.newton import fit_weights, null_start
from evorisk.glm.scaling import Scaling
from evorisk.glm.spline_model import Splines


def best_ridge_model(
    inputs: Floats, cases: Flags, ridges: Floats, splits: Sequence[tuple[Integers, Integers]]
) -> Splines:
    """Refit on all rows, at the one of `ridges` with the least mean log loss on held-out rows."""
    model = Splines(np.arange(len(inputs)), Scaling.of(inputs), {}, np.empty(0), np.empty(0))
    design, loss = model.design(inputs), LogisticLoss(cases)
    start, information = null_start(design, loss)
    losses = np.zeros(len(ridges))
    for train, held in splits:
        training = LogisticLoss(cases, np.bincount(train, minlength=len(cases)).astype(float))
        fits = [fit_weights(design, training, start, ridges[0], information)]
        for ridge in ridges[1:]:
            fits.append(
                fit_weights(design, training, fits[-1].weights, ridge, fits[-1].information)
            )
        losses += [log_loss(cases[held], (fit.weights @ design)[held]) for fit in fits]
    near = fits[best := losses.argmin()]
    fit = fit_weights(design, loss, near.weights, ridges[best], near.information)
    return replace(model, weights=fit.weights, covariance=fit.covariance)

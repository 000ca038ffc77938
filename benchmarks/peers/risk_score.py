"""FasterRisk: ten items, on decile cuts."""

import time

import numpy as np
from exchange import serve
from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer
from sklearn.impute import SimpleImputer
from threadpoolctl import threadpool_limits


def ten_items(train, cases, test, threads):
    with threadpool_limits(threads):
        start = time.perf_counter()
        filler = SimpleImputer(strategy="median").fit(train)
        train, test = filler.transform(train), filler.transform(test)
        cuts = [
            (j, cut)
            for j, values in enumerate(train.T)
            for cut in np.unique(np.quantile(values, np.arange(1, 10) / 10, method="lower"))
            if cut < values.max()
        ]
        items, new = (
            np.array([table[:, j] > cut for j, cut in cuts], float).T for table in (train, test)
        )
        search = RiskScoreOptimizer(items, 2 * cases - 1, k=10)
        search.optimize()
        card = RiskScoreClassifier(*search.get_models(0))
        return {"seconds": time.perf_counter() - start, "risks": card.predict_prob(new)}


if __name__ == "__main__":
    serve(ten_items)

"""The LightGBM recipe, and logistic regression."""

import time

import lightgbm
import numpy as np
from exchange import serve
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def boosters(inputs, cases, threads):
    """Five boosters, each stopped early on its own fold."""
    settings = {
        "objective": "binary",
        "learning_rate": 0.03,
        "num_leaves": 15,
        "feature_fraction": 0.5,
        "bagging_fraction": 0.8,
        "bagging_freq": 1,
        "num_threads": threads,
        "verbose": -1,
    }
    for train, watch in StratifiedKFold(5, shuffle=True, random_state=0).split(inputs, cases):
        rows = lightgbm.Dataset(inputs[train], cases[train])
        yield lightgbm.train(
            settings,
            rows,
            num_boost_round=5_000,
            valid_sets=[rows.create_valid(inputs[watch], cases[watch])],
            callbacks=[lightgbm.early_stopping(50, verbose=False)],
        )


def lightgbm_risks(train, cases, test, threads):
    start = time.perf_counter()
    fitted = list(boosters(train, cases, threads))
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "risks": np.mean([b.predict(test) for b in fitted], axis=0)}


def logistic_risks(train, cases, test):
    regression = LogisticRegressionCV(Cs=8, scoring="neg_log_loss", max_iter=1_000)
    logistic = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), regression)
    return logistic.fit(train, cases).predict_proba(test)[:, 1]


if __name__ == "__main__":
    serve(lightgbm_risks, logistic_risks)

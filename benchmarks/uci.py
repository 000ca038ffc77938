"""Accuracy on all 520 rows of the UCI table, over the 70/30 splits that have seeds from 0."""

import argparse
from pathlib import Path

import polars as pl
from cohorts import COHORTS, DATA
from harness import THREADS, run_peer, show
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import evorisk


def accuracies(table, seed, xbnet):
    cases = (table["class"] == "Positive").to_numpy().astype(int)
    raw = table.drop("class")
    coded = raw.to_dummies(raw.columns[1:], drop_first=True).to_numpy()
    raw, raw_test, train, test, cases, outcomes = train_test_split(
        raw, coded, cases, test_size=0.3, random_state=seed
    )
    scaler = StandardScaler().fit(train)
    train, test = scaler.transform(train), scaler.transform(test)
    stack = evorisk.GAStackingClassifier(random_state=0, n_jobs=THREADS).fit(raw, cases)
    predictions = {
        "GA-stacking": stack.risks(raw_test) > 0.5,
        "SVM": SVC(C=10).fit(train, cases).predict(test),
        "random forest": RandomForestClassifier(random_state=0).fit(train, cases).predict(test),
    }
    if xbnet:
        predictions["XBNet"] = run_peer(
            "boosted_network.labels", "xbnet", train=train, cases=cases, test=test
        )
    return {name: (outcomes == labels).mean() for name, labels in predictions.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of the table")
    parser.add_argument("--splits", type=int, default=30)
    parser.add_argument("--xbnet", action="store_true", help="needs: make .peers/xbnet/.ready")
    arguments = parser.parse_args()
    table = evorisk.read_table(arguments.data / COHORTS["uci_distinct"].file)
    splits = pl.DataFrame(
        accuracies(table, seed, arguments.xbnet) for seed in range(arguments.splits)
    )
    summary = pl.concat([splits[0], splits.mean(), splits.std()])
    show(summary.insert_column(0, pl.Series("", ["the paper's split", "mean", "deviation"])))

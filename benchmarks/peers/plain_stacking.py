"""Selection by sklearn-genetic-opt, and the paper's method in plain scikit-learn and PyTorch."""

import copy
import functools
import random
import time

import numpy as np
import torch
from exchange import serve
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn_genetic import GAFeatureSelectionCV
from torch import nn

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def genetic_opt(train, cases, generations, depth, threads):
    """`eaSimple` breeds one offspring per parent, as we do. Its default breeds two."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    search = GAFeatureSelectionCV(
        DecisionTreeClassifier(max_depth=depth, random_state=0),
        cv=FOLDS,
        scoring="f1",
        population_size=20,
        generations=generations,
        algorithm="eaSimple",
        n_jobs=threads,
        verbose=False,
    )
    start = time.perf_counter()
    search.fit(train, cases)
    return {"seconds": time.perf_counter() - start, "chosen": np.flatnonzero(search.support_)}


def papers_selection(train, cases, generations, threads):
    rng, width = np.random.default_rng(0), train.shape[1]

    @functools.cache
    def fitness(bits):
        tree, subset = DecisionTreeClassifier(random_state=0), train[:, list(bits)]
        return cross_val_score(tree, subset, cases, cv=FOLDS, scoring="f1", n_jobs=threads).mean()

    population = rng.random((20, width)) < 0.5
    for generation in range(generations + 1):
        scores = np.array([fitness(tuple(bits)) for bits in population])
        if generation == generations:
            return np.flatnonzero(population[scores.argmax()])
        population = population[rng.choice(20, 20, p=scores / scores.sum())]
        for i in range(0, 20, 2):
            if rng.random() < 0.6:
                gene = rng.integers(width)
                population[[i, i + 1], gene] = population[[i + 1, i], gene]
        for i in np.flatnonzero(rng.random(20) < 0.01):
            population[i, rng.integers(width)] ^= True
    raise AssertionError


class ScaledPool(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.scale = nn.Parameter(torch.ones(channels, 1, 1))
        self.bias = nn.Parameter(torch.zeros(channels, 1, 1))

    def forward(self, maps):
        return torch.relu(self.scale * nn.functional.max_pool2d(maps, 2) + self.bias)


def fit_network(table, cases):
    """The layers, optimiser, batches and patience of `CNNClassifier`."""
    network = nn.Sequential(
        nn.Linear(table.shape[1], 36),
        nn.Unflatten(1, (1, 6, 6)),
        nn.Conv2d(1, 8, 3, padding=1),
        ScaledPool(8),
        nn.Conv2d(8, 16, 3, padding=1),
        ScaledPool(16),
        nn.Flatten(),
        nn.Linear(16, 2),
    )
    parts = train_test_split(
        table.astype("f"), cases, test_size=1 / 8, stratify=cases, random_state=0
    )
    x, watched, y, outcomes = map(torch.tensor, parts)
    optimiser = torch.optim.AdamW(network.parameters(), lr=0.01, weight_decay=0.3)
    best, least, idle = None, np.inf, 0
    while idle < 4:
        for batch in torch.randperm(len(x)).split(128):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(x[batch]), y[batch]).backward()
            optimiser.step()
        with torch.no_grad():
            loss = nn.functional.cross_entropy(network(watched), outcomes).item()
        best, least, idle = (
            (copy.deepcopy(network), loss, 0) if loss < least else (best, least, idle + 1)
        )
    return lambda rows: best(torch.tensor(rows).float()).diff()[:, 0].detach().numpy()


def whole_method(train, cases, test, generations, threads):
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    start = time.perf_counter()
    chosen = papers_selection(train, cases, generations, threads)
    selecting = time.perf_counter() - start
    scaler = StandardScaler().fit(train[:, chosen])
    train, test = scaler.transform(train[:, chosen]), scaler.transform(test[:, chosen])
    splits = list(FOLDS.split(train, cases))

    def machine(rows, held):
        svc = SVC(cache_size=2_000).fit(train[rows], cases[rows])
        return svc.decision_function(train[held]), svc.decision_function(test)

    machines = Parallel(threads, prefer="threads")(delayed(machine)(*split) for split in splits)
    outputs, means = np.zeros((len(train), 2)), np.zeros((len(test), 2))
    for (rows, held), (on_held, on_test) in zip(splits, machines, strict=True):
        network = fit_network(train[rows], cases[rows])
        outputs[held] = np.column_stack([network(train[held]), on_held])
        means += np.column_stack([network(test), on_test]) / len(splits)
    risks = LogisticRegression().fit(outputs, cases).predict_proba(means)[:, 1]
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "selecting": selecting, "chosen": chosen, "risks": risks}


if __name__ == "__main__":
    serve(genetic_opt, whole_method)

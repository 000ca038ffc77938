"""Three tools that evolve one expression, each on one thread for a fixed time.

Each returns its own decisions, if it makes any, and risks from Platt scaling of its scores.
"""

import time

import numpy as np
from empulse.models import ProfSRClassifier
from exchange import serve
from gplearn.genetic import SymbolicClassifier
from pyoperon.sklearn import SymbolicRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits


def scaled(train, test):
    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(train)
    return steps.transform(train), steps.transform(test)


def platt(score, train, cases, test):
    fitted, new = (np.nan_to_num(score(table)).reshape(-1, 1) for table in (train, test))
    ends = np.quantile(fitted, [0.001, 0.999])
    scaling = make_pipeline(StandardScaler(), LogisticRegression(C=100))
    return scaling.fit(fitted.clip(*ends), cases).predict_proba(new.clip(*ends))[:, 1]


def operon(train, cases, test, cost_ratio, seconds):
    train, test = scaled(train, test)
    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,aq,tanh,constant,variable",
        max_length=50,
        optimizer_iterations=5,
        generations=10**6,
        max_evaluations=10**9,
        max_time=seconds,
        random_state=0,
    ).fit(train, cases * 1.0)
    return {"risks": platt(model.predict, train, cases, test)}


def gplearn(train, cases, test, cost_ratio, seconds):
    train, test = scaled(train, test)
    model = SymbolicClassifier(class_weight={0: 1, 1: cost_ratio}, warm_start=True, random_state=0)
    start, generations = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        generations += 1
        model.set_params(generations=generations).fit(train, cases)
    risks = platt(model._program.execute, train, cases, test)
    return {"risks": risks, "flags": model.predict(test)}


def profsr(train, cases, test, cost_ratio, seconds):
    train, test = scaled(train, test)
    model = ProfSRClassifier(
        fn_cost=cost_ratio, fp_cost=1, max_iter=10**6, max_time=seconds, random_state=0
    ).fit(train, cases)
    risks = platt(model.decision_function, train, cases, test)
    return {"risks": risks, "flags": model.predict(test)}


def operon_speed(train, cases, length, threads):
    """Score about 30,000 programs, with no local search. A weighted variable is one node."""
    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,constant,variable",
        max_length=length,
        max_depth=17,
        initialization_max_length=length,
        generations=30,
        n_threads=threads,
        random_state=0,
    )
    start = time.perf_counter()
    model.fit(train, cases * 1.0)
    seconds = time.perf_counter() - start
    nodes = np.mean([individual.Genotype.Length for individual in model.individuals_[:1000]])
    return {"seconds": seconds, "programs": model.stats_["evaluation_count"], "nodes": nodes}


if __name__ == "__main__":
    with threadpool_limits(1):
        serve(operon, gplearn, profsr, operon_speed)

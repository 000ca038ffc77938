import pickle
from random import Random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import evorisk
from evorisk import CSGPClassifier
from evorisk.evolution import Generation
from evorisk.expressions.interpreter import code_of, pack_codes
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import apply, constant, depth_of, evaluate, variable
from evorisk.glm.monotone import Calibration
from evorisk.models.cost_sensitive.counting import best_cut
from evorisk.models.csgp.fitness import by_class, total_costs
from evorisk.models.csgp.nodes import Fork, Leaf
from evorisk.runtime.run import Run


def quick(**settings):
    return CSGPClassifier(**{"generations": 12, "cost_ratio": 5, "random_state": 0} | settings)


@pytest.fixture(scope="module")
def rows(exams):
    return exams.drop("Class"), exams["Class"].to_numpy()


@pytest.mark.parametrize(
    ("cost_ratio", "expected"), [(0.1, (4, 0.6)), (1, (2, 4.0)), (3, (1, 6.0)), (1.5, (2, 4.5))]
)
def test_the_best_cut_equals_a_hand_calculation(cost_ratio, expected):
    # Flagging from bin 0, 1, 2, 3 or not at all misses 0, 0, 1, 3, 6 and alarms 11, 6, 3, 1, 0.
    found = best_cut(np.int32([5, 3, 2, 1]), np.int32([0, 1, 2, 3]), float(cost_ratio))
    assert found == pytest.approx(expected)


def test_fitness_equals_a_hand_calculation():
    x, cases = np.arange(-3.0, 5)[np.newaxis], np.array([0, 0, 1, 0, 0, 1, 0, 1], bool)
    programs = pack_codes(
        [
            code_of(p)
            for p in (variable(0), apply(Op.MULTIPLY, constant(-1), variable(0)), constant(1))
        ]
    )
    # x >= -1 alarms three. -x can do no better than to flag everyone, and nor can a constant.
    assert total_costs(programs, by_class(x, cases), 4.0, False).tolist() == [3, 5, 5]
    # x > 0 misses one and alarms two; -x > 0 misses two and alarms two.
    assert total_costs(programs, by_class(x, cases), 4.0, True).tolist() == [6, 10, 5]


@pytest.mark.parametrize("seed", range(5))
def test_the_histograms_cost_is_near_that_of_the_exact_best_cut(seed):
    rng = np.random.default_rng(seed)
    x = np.array([rng.lognormal(size=9_000), rng.normal(100, 1, 9_000)])
    cases = rng.random(9_000) < expit(np.log(x[0]) + x[1] - 102)
    programs = [variable(0), variable(1), apply(Op.ADD, apply(Op.LOG, variable(0)), variable(1))]
    ours = total_costs(pack_codes(list(map(code_of, programs))), by_class(x, cases), 5.0, False)
    for program, cost in zip(programs, ours, strict=True):
        ranked = cases[np.argsort(evaluate(program, x))]
        exact = (5 * ranked.cumsum() + (~cases).sum() - (~ranked).cumsum()).min()
        assert exact <= cost < 1.01 * exact


def test_relative_frequencies_and_costs_equal_a_hand_calculation(sample_of, monkeypatch):
    table = pl.DataFrame({"a": range(40), "b": ["x", "y"] * 20, "c": [1, 5, 2, 8] * 10})
    sample = sample_of(table, np.arange(40) >= 30)  # inputs: a, b=x, b=y, c
    a, x, y = (Leaf(1.0, variable(index)) for index in range(3))
    populations = [[a, Fork(Op.ADD, x, y), x], [a, a, Fork(Op.ADD, a, Fork(Op.ADD, a, y))]]
    search = CSGPClassifier(parsimony=0, cost_ratio=2).search(sample, Run(0, 1))
    generations = [Generation(trees, search.fitness(trees)) for trees in populations]
    monkeypatch.setattr(search, "_generations", lambda pool: iter(generations))
    search.run(1, Run(0, 1))
    history = search.history(None, threads=1)
    assert history.frequencies == {"a": [1 / 4, 4 / 5], "b": [3 / 4, 1 / 5], "c": [0, 0]}
    assert history.mean_frequencies == pytest.approx({"a": 0.525, "b": 0.475, "c": 0})
    assert (history.best_cost, history.median_cost) == ([0, 0], [2 * 10 / 40, 0])


@given(st.integers(0, 10**6))
def test_a_node_knows_its_programs_size_and_depth_through_any_change(seed):
    rng = Random(seed)
    tree = Leaf(2.0, variable(0))
    for _ in range(6):
        leaf, site = Leaf(rng.random(), variable(1), rng.randrange(2)), rng.randrange(tree.sites)
        old, tree = (
            tree.at(site),
            tree.changed(site, lambda part, new=leaf: Fork(Op.MAX, part, new)),
        )
        assert tree.code.count(old.code + leaf.code) == 1
    assert (tree.size, tree.depth) == (len(tree.program), depth_of(tree.program))
    assert all(isinstance(tree.at(site), Leaf) == (site % 2 == 0) for site in range(tree.sites))


@pytest.mark.parametrize("cut", ["best", "zero"])
def test_a_planted_rule_is_recovered(cut):
    x = np.random.default_rng(0).integers(0, 100, (8_000, 8))
    cases = (x[:, 1] > 60) & (x[:, 4] <= 30)
    model = quick(generations=60, cut=cut).fit(x[:4_000], cases[:4_000])
    assert set(model.importance_) == {"x1", "x4"}
    assert (model.predict(x[4_000:]) == cases[4_000:]).mean() > 0.995


@pytest.mark.parametrize(("depth", "size"), [(1, 80), (3, 80), (17, 3), (17, 12)])
def test_the_limits_are_hard(rows, depth, size):
    program = quick(max_depth=depth, max_size=size, parsimony=0).fit(*rows).model_.program
    assert (depth_of(program) <= depth, len(program) <= size) == (True, True)


def test_simplification_changes_no_prediction(sample_of, rows):
    sample = sample_of(rows[0], rows[1] == 1)
    search = quick(parsimony=0).search(sample, Run(0, 1))
    search.run(25, Run(0, 2))
    pairs = [(tree.program, search.model_of(tree)) for tree in search.last.individuals[::8]]
    assert sum(len(model.program) for _, model in pairs) < sum(len(raw) for raw, _ in pairs)
    for raw, model in pairs:
        scores = model.calibration(evaluate(raw, sample.inputs))
        np.testing.assert_allclose(model.scores(sample.inputs), scores, atol=1e-9)


@pytest.mark.parametrize("kind", [CSGPClassifier, evorisk.CSGAClassifier])
@pytest.mark.filterwarnings("ignore::evorisk.UnreliableRiskWarning")
def test_watched_rows_are_measured_and_never_steer(rows, kind):
    new = evorisk.simulate(1_000, seed=5)
    estimator = kind(cost_ratio=5, generations=12, random_state=0)
    text = estimator.fit(*rows).text_
    model = estimator.fit(*rows, watch=(new, new["Class"]))
    last = model.history_.row(-1, named=True)
    assert (model.text_, last["generation"]) == (text, 12)
    assert last["mse"] == pytest.approx(np.mean((model.risks(rows[0]) - rows[1]) ** 2))
    assert last["watched_mse"] == pytest.approx(((model.risks(new) - new["Class"]) ** 2).mean())
    assert last["median_cost"] < model.history_["median_cost"][0]
    np.testing.assert_allclose(model.frequency_history_.sum_horizontal(), 1, atol=1e-3)
    np.testing.assert_array_equal(model.predict(new), model.risks(new) > model.threshold_)
    assert len(pickle.dumps(model)) < 50_000  # It holds none of the rows.


def test_with_neither_crossover_nor_mutation_parents_are_only_reproduced(rows):
    costs = quick(crossover_rate=0, mutation_rate=0).fit(*rows).history_
    assert costs["best_cost"].n_unique() == 1
    assert costs["median_cost"][-1] == costs["best_cost"][0]


def test_calibration_is_monotone_and_follows_a_bent_curve():
    rng = np.random.default_rng(0)
    scores = rng.uniform(0, 10, 40_000)
    truth = np.minimum(scores, 4) - 3
    fitted = Calibration.of(scores, rng.random(40_000) < expit(truth))
    assert np.abs(expit(fitted(scores)) - expit(truth)).mean() < 0.015
    assert list(fitted.log_odds) == sorted(fitted.log_odds)


def test_on_drawn_rows_a_tree_still_weighs_its_errors_as_the_whole_table_does(monkeypatch):
    monkeypatch.setattr("evorisk.models.csgp.search._MOST_ROWS", 4_000)
    rng = np.random.default_rng(0)
    x = rng.normal(size=40_000)
    cases = rng.random(len(x)) < expit(2 * x - 4)
    model = quick().fit(table := pl.DataFrame({"x": x}), cases)
    least = np.mean(np.where(cases, 5, 1) * ((expit(2 * x - 4) > 1 / 6) != cases))
    assert model.history_["best_cost"][-1] == pytest.approx(least, rel=0.1)
    assert model.risks(table).mean() == pytest.approx(cases.mean(), rel=0.05)

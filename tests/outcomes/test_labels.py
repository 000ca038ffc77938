import polars as pl
import pytest

from evorisk import InputError
from evorisk.outcomes.labels import label_rows


def labelled(cells, *options):
    labels = label_rows(pl.Series("y", cells), *options)
    return [
        int(case) if known else None for case, known in zip(labels.cases, labels.known, strict=True)
    ]


@pytest.mark.parametrize(
    "cells",
    [
        [1, 0, None],
        [1.0, 0.0, float("nan")],
        [True, False, None],
        ["YES", " no", "NA"],
        ["pos", "Neg", ""],
        ["+", "-", "?"],
    ],
)
def test_plain_outcomes_need_no_option_and_blanks_are_left_out(cells):
    assert labelled(cells) == [1, 0, None]


def test_spellings_of_one_answer_are_one_answer():
    assert labelled(["Yes", "y", "YES", "no", "N"]) == [1, 1, 1, 0, 0]
    assert labelled(["Ill", "ILL", "well"], ["ill"]) == [1, 1, 0]
    assert labelled([1, 0], ["0"]) == [0, 1]


def test_other_labels_are_left_out():
    assert labelled([1.0, 2.0, 3.0, 9.0], ["1", "3"], ["2"]) == [1, 0, 1, None]


def test_a_rule_respects_detection_limits():
    cells = ["7.5", "7.4", "<7.5", ">30", "clotted", None]
    assert labelled(cells, [">=7.5"]) == [1, 0, 0, 1, None, None]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([1, 1, None], (), 'only the value "1"'),
        (["ill", "well"], (), "`positive`"),
        ([1, 2], (), "`positive`"),
        ([1, 2, 9], (["1"],), "`negative`"),
        (["diabetes", "healthy"], (["diabetis"],), 'Did you mean "diabetes"'),
        (["a", "b"], (["a"], ["a"]), "both"),
        ([5.0, 6.0], ([">7"],), "no row is a case"),
    ],
)
def test_an_unclear_outcome_names_the_remedy(cells, options, message):
    with pytest.raises(InputError, match=message):
        labelled(cells, *options)


def test_a_code_for_missing_in_a_measured_outcome_is_no_case():
    values = [round(4.5 + 0.01 * step, 2) for step in range(400)] + [999.0] * 40 + [0.0] * 5
    labels = label_rows(pl.Series("HbA1c (%)", values), [">=6.5"])
    assert (labels.known.sum(), labels.known_cases.sum()) == (400, 200)

"""Models in format 1, fitted on simulated rows. Never make them again: see CONTRIBUTING.md."""

from pathlib import Path

import numpy as np
import pytest

import evorisk

FOLDER = Path(__file__).parent / "models"


@pytest.mark.parametrize("method", ["formula", "stacking", "csgp", "csga", "cnn", "svm"])
def test_a_saved_model_opens_whole_and_gives_the_same_risks(method, tmp_path):
    model, rows = (
        evorisk.load(FOLDER / f"{method}.evorisk"),
        evorisk.read_table(FOLDER / "risks.csv"),
    )
    assert model.method == method
    np.testing.assert_allclose(model.risks(rows), rows[method], rtol=1e-9)
    evorisk.save(model, tmp_path / "again")
    again = evorisk.load(tmp_path / "again")
    assert (again.text_, again.provenance_, again.details_) == (
        model.text_,
        model.provenance_,
        model.details_,
    )

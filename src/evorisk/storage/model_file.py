"""Saves and loads a model: a zip of versioned JSON, with no pickle and no code."""

import io
import zipfile
import zlib
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from sklearn.utils.validation import check_is_fitted

from evorisk.errors import InputError
from evorisk.files import require_file, write_files
from evorisk.models.formula.classifier import FormulaClassifier
from evorisk.storage import schema

_MEMBER = "model.json"
_MOST_BYTES = 256 * 2**20
_DAMAGE = (ValueError, KeyError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile)


def save(model: FormulaClassifier, path: str | PathLike[str], *, force: bool = False) -> None:
    """Write a fitted model. The file holds no patient's row, ID or name.

    Parameters
    ----------
    force : bool
        Replace a file that exists.

    Examples
    --------
    >>> import evorisk, tempfile
    >>> table = evorisk.simulate(500)
    >>> model = evorisk.FormulaClassifier(max_terms=3).fit(table.drop("Class"), table["Class"])
    >>> path = f"{tempfile.mkdtemp()}/diabetes.evorisk"
    >>> evorisk.save(model, path)
    >>> evorisk.load(path).formula_ == model.formula_
    True
    """
    if Path(path).exists() and not force:
        raise InputError(f"{path} exists. Pass force=True to replace it.")
    write_files({Path(path): to_bytes(model)})


def load(path: str | PathLike[str]) -> FormulaClassifier:
    """Read a model that `save` or `evorisk fit` wrote. Nothing in the file is executed."""
    path = Path(path)
    require_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{path} is over the limit of 256 MiB for an unpacked model.")
            text = archive.read(_MEMBER)
        envelope = msgspec.json.decode(text, type=schema.Envelope)
        if envelope.format > schema.FORMAT:
            raise InputError(
                f"{path} has the newer format {envelope.format}, from evorisk {envelope.version}. "
                f"This evorisk reads format {schema.FORMAT}: upgrade it."
            )
        return _restored(msgspec.json.decode(text, type=schema.StoredModel))
    except InputError:
        raise
    except (*_DAMAGE, OSError) as error:
        raise InputError(
            f"{path} is damaged, or is not an evorisk model ({error}). Copy it again, or refit."
        ) from error


def to_bytes(model: FormulaClassifier) -> bytes:
    if not isinstance(model, FormulaClassifier):
        raise InputError(f"Only evorisk's own models can be saved, not a {type(model).__name__}.")
    check_is_fitted(model)
    settings = model.get_params()
    if isinstance(model.random_state, np.random.RandomState):
        settings["random_state"] = model.provenance_.seed
    stored = schema.StoredModel(
        format=schema.FORMAT,
        version=model.provenance_.version,
        method="formula",
        settings=settings,
        provenance=model.provenance_,
        classes=tuple(model.classes_.tolist()),
        positive=model.pos_label_,
        cost_ratio=model.cost_ratio_,
        named_columns=hasattr(model, "feature_names_in_"),
        columns=model.columns_,
        formulas=[schema.store_formula(formula) for formula in model.formulas_],
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        # A bare ZipInfo has a fixed date, so one model always gives the same bytes.
        text = msgspec.json.encode(stored, enc_hook=_plain)
        archive.writestr(zipfile.ZipInfo(_MEMBER), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _plain(value: Any) -> Any:
    """Convert NumPy's scalars and arrays, which settings often are."""
    return value.tolist()


def _restored(stored: schema.StoredModel) -> FormulaClassifier:
    schema.check_columns(stored.columns)
    if stored.classes.count(stored.positive) != 1:
        raise ValueError("its disease is not one of its classes")
    model = FormulaClassifier()
    model.set_params(**stored.settings)
    model.classes_, model.pos_label_ = np.array(stored.classes), stored.positive
    model.cost_ratio_, model.columns_ = stored.cost_ratio, stored.columns
    model.formulas_ = tuple(schema.restore_formula(f, stored.columns) for f in stored.formulas)
    model.n_features_in_ = len(stored.columns)
    if stored.named_columns:
        model.feature_names_in_ = np.array([column.name for column in stored.columns], object)
    model.provenance_ = stored.provenance
    return model

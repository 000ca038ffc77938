"""Format 2 of `model.json`, which is written today. A part that is not here is as in format 1."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from evorisk.storage import format1

FORMAT = 2

Input = Annotated[int, Meta(ge=0)]


class Unit(Struct):
    name: str
    factor: Annotated[float, Meta(gt=0)]
    offset: float
    is_rare: bool


class Level(Struct):
    key: str
    spellings: tuple[str, ...]


class Measurement(Struct):
    key: str
    label: str
    units: tuple[Unit, ...]
    median: format1.Range
    ordinary: format1.Range
    possible: format1.Range
    levels: tuple[Level, ...]
    expression: str
    names: tuple[str, ...]


class UnitRange(Struct):
    unit: str
    low: float
    high: float


class Column(format1.Column):
    unit: str | None = None
    label: str | None = None
    unit_source: Literal["dictionary", "header", "cells", "values"] | None = None
    measurement: Measurement | None = None
    meanings: tuple[tuple[str, str], ...] = ()
    mixed: UnitRange | None = None
    doubts: tuple[UnitRange, ...] = ()


class Fingerprint(Struct):
    columns: tuple[str, ...]
    counts: tuple[Annotated[int, Meta(ge=0, le=2**31)], ...]


class Recalibration(format1.Recalibration):
    fingerprint: Fingerprint | None


class Timing(Struct):
    column: str
    unit: Literal["days", "weeks", "months", "years"] | None
    horizon: float
    span: str
    competing: tuple[str, ...]


class Outcome(format1.Outcome):
    timing: Timing | None = None


class Provenance(format1.Provenance, kw_only=True):
    outcome: Outcome
    recalibration: Recalibration | None
    keys: tuple[str, ...]
    usual_missing: float
    fingerprint: Fingerprint | None
    used_teacher: bool | None
    cut_from: int | None
    where: str | None = None
    incidence: float | None = None
    title: str | None = None


class Estimate(Struct):
    source: int
    intercept: float
    slope: float


class Fill(Struct):
    input: int
    value: float
    estimate: Estimate | None


class Term(format1.Term, omit_defaults=True):
    """A curve with `points` has no program: they give it."""

    kind: Literal["curve", "index", "own", "category", "interaction", "rule", "free"] = "free"
    along: format1.Program = field(default_factory=list)
    points: tuple[tuple[float, float], ...] = ()
    name: str = ""
    conditional_on: tuple[str, ...] = ()


class Formula(Struct, tag="formula"):
    intercept: float
    terms: list[Term]
    importance: format1.Importance
    log_loss: float
    fills: tuple[Fill, ...] = ()
    link: Literal["logit", "hazard"] = "logit"


class CSGP(format1.CSGP, tag="csgp"):
    fills: tuple[Fill, ...] = ()


class Scorecard(format1.Scorecard):
    fills: tuple[Fill, ...] = ()


class CSGA(Struct, tag="csga"):
    card: Scorecard


class Offer(Struct):
    card: Scorecard
    importance: format1.Importance


class Trees(Struct, tag="trees"):
    start: float
    inputs: tuple[tuple[Input, ...], ...]
    cuts: format1.Array
    steps: format1.Array


class Features(Struct):
    indicators: tuple[Input, ...]
    measurements: tuple[Input, ...]
    quantiles: format1.Array
    normal_scores: format1.Array


class MLP(Struct, tag="mlp"):
    features: Features
    hidden: format1.Array
    hidden_bias: format1.Array
    output: format1.Array
    bias: float


class Fold(Struct):
    terms: list[format1.Program]
    models: list["Scorer"]


class Stack(Struct, tag="stacking"):
    names: tuple[str, ...]
    folds: list[Fold]
    layer: format1.Softmax


Scorer = Formula | format1.CNN | format1.SVM | CSGP | CSGA | Trees | MLP | Stack


class Model(format1.Envelope, omit_defaults=True):
    """The formula method fills `formulas`, and every other `model` and `importance`."""

    method: str
    settings: dict[str, Any]
    provenance: Provenance
    classes: tuple[format1.Label, format1.Label]
    positive: format1.Label
    cost_ratio: Annotated[float, Meta(gt=0)]
    named_columns: bool
    columns: tuple[Column, ...]
    formulas: tuple[Formula, ...] = ()
    course: tuple[format1.Step, ...] = ()
    model: Scorer | None = None
    importance: format1.Importance | None = None
    selection: format1.Selection | None = None
    history: format1.History | None = None
    offers: tuple[Offer, ...] = ()

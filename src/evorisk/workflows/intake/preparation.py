"""From a file and the user's options to the rows and columns that a model may use."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

import polars as pl

from evorisk.auditing.audit import Audit, audit_table, file_findings
from evorisk.auditing.findings import Finding
from evorisk.auditing.follow_up import follow_up_findings, unused_times
from evorisk.auditing.grouping import Grouping, group_rows
from evorisk.auditing.shapes import shape_findings
from evorisk.catalogue.lookup import Catalogue
from evorisk.columns import repeats
from evorisk.columns.column import Column, needed_with
from evorisk.columns.hints import Hints
from evorisk.columns.identifiers.detection import find_identifiers, key_columns, patient_column
from evorisk.columns.inference import infer_columns, outline
from evorisk.columns.kinds import guess_kind, is_follow_up
from evorisk.columns.reading import read_cells
from evorisk.errors import InputError, Option, on_command_line
from evorisk.matching.finding import Finder
from evorisk.matching.scores import supported_scores
from evorisk.matching.translation import is_available
from evorisk.outcomes.groups import patient_numbers
from evorisk.outcomes.labels import Labels
from evorisk.outcomes.target import Target
from evorisk.tables.frames import without
from evorisk.tables.spelling import each_spelled, find_column, folded, require_column
from evorisk.workflows.intake.contents import Contents
from evorisk.workflows.intake.outcome import FOLLOW_UP, Outcomes, read_outcomes
from evorisk.workflows.specs.table import TableSpec


@dataclass(frozen=True)
class Prepared:
    """The rows whose outcome is known. Only `labels` covers every row.

    Attributes
    ----------
    table, whole : the candidate columns, and all columns but the outcome.
    hints, all_hints : for each of those.
    keys : the columns that may be carried into results, the best first.
    """

    contents: Contents
    table: pl.DataFrame
    whole: pl.DataFrame
    outcomes: Outcomes | None
    hints: Hints
    all_hints: Hints
    columns: tuple[Column, ...]
    grouping: Grouping
    audit: Audit
    keys: tuple[str, ...]

    @property
    def labels(self) -> Labels | None:
        return self.outcomes.labels if self.outcomes else None

    @property
    def target(self) -> Target:
        assert self.outcomes is not None
        return self.outcomes.target(self.grouping.numbers)


def prepare(
    contents: Contents,
    spec: TableSpec,
    hints: Hints,
    split_by: str | None = None,
    available_in: Contents | None = None,
) -> Prepared:
    sheet = contents.sheet
    table = sheet.table
    id = spec.id and require_column(spec.id, table.columns, Option("id"))
    target, outcomes, labels = None, None, None
    if spec.target is not None:
        target = require_column(spec.target, table.columns, Option("target"))
        if target == id:
            raise also_target(target, Option("id"))
        outcomes = read_outcomes(table, target, spec, hints)
        labels = outcomes.labels
        table = table if labels.known.all() else table.filter(labels.known)
    set_aside = _set_aside(table, target, id, spec.drop, spec.use, hints)
    set_aside |= outcomes.columns if outcomes else {}
    if split_by is not None:
        site = require_column(split_by, table.columns, Option("split_by"))
        if site == target:
            raise also_target(site, Option("split_by"))
        if outline(table[site], hints, wanted=True).kind != "date":  # A date may give the age.
            set_aside[site] = "gives the folds"
    table = without(table, [target])
    candidates = without(table, set_aside)
    all_hints, hints = hints, hints.within(candidates.columns)
    cases = None if labels is None else labels.known_cases
    wanted = {*all_hints.wanted, *each_spelled(id)}
    identifiers = find_identifiers(table, cases, wanted, knows_patients=bool(id))
    patient = id or patient_column(identifiers)
    patients = None if patient is None else patient_numbers(table[patient])
    columns = infer_columns(candidates, hints, patients, pl.thread_pool_size(), identifiers)
    if available_in is not None:
        set_aside |= _unavailable(columns, available_in, hints.catalogue)
        columns = tuple(column for column in columns if column.name not in set_aside)
        candidates = without(candidates, set_aside)
        hints = hints.within(candidates.columns)
    grouping = group_rows(table, columns, patients, patient)
    unsure = [
        found.name
        for found in identifiers
        if found.certainty != "sure" and found.name in candidates and found.name not in hints.kinds
    ]
    known = None if labels is None else labels.known
    shapes = shape_findings(
        contents.name, without(sheet.table, [target]), patient, known, candidates.columns
    )
    of_file = [*file_findings(sheet), *shapes]
    if outcomes:
        of_file += _time_findings(table, columns, outcomes, set_aside, all_hints)
    audit = audit_table(table, columns, grouping, labels, hints, set_aside, unsure, of_file)
    all_hints = all_hints.settled(columns)
    audit = replace(audit, scores=tuple(supported_scores(Finder(table, all_hints))))
    keys = (id,) if id else key_columns(identifiers)
    return Prepared(
        contents, candidates, table, outcomes, hints, all_hints, columns, grouping, audit, keys
    )


def _time_findings(
    table: pl.DataFrame,
    columns: Sequence[Column],
    outcomes: Outcomes,
    set_aside: Mapping[str, str],
    hints: Hints,
) -> list[Finding]:
    """A time stays a reason to stop until it is used, or is left out by its own name."""
    times = [s.name for s in table if is_follow_up(s) and s.name not in hints.wanted]
    times = [name for name in times if guess_kind(table[name]).kind == "number"]
    if outcomes.follow_up is None:
        dropped = {name for name, why in set_aside.items() if why == "dropped"}
        open_times = [n for n in times if n not in dropped and n not in hints.kinds]
        unused = [name for name in open_times if name not in outcomes.columns]
        return list(unused_times(unused, outcomes.labels.outcome.column))
    own = [name for name, part in outcomes.columns.items() if part == FOLLOW_UP]
    return list(follow_up_findings(table, columns, {*times, *own}, hints.keep, outcomes.follow_up))


def _unavailable(
    columns: Sequence[Column], other: Contents, catalogue: Catalogue
) -> dict[str, str]:
    """Return the columns that another table cannot give, each with the reason."""
    finder = Finder(other.sheet.table, Hints(catalogue=catalogue).with_file(other.sheet))
    usable = [column for column in columns if column.inputs]
    shared = [column.name for column in usable if is_available(column, columns, finder)]
    if not shared:
        raise InputError(Option("available_in"), f": {other.name} has none of the table's columns.")
    kept = needed_with(columns, shared)
    lost = [name for name in needed_with(columns, [c.name for c in usable]) if name not in kept]
    twins = [c.name for c in columns if c.reason == "other units" and c.partner in lost]
    return dict.fromkeys([*lost, *twins], f"not in {other.name}")


def also_target(column: str, option: Option) -> InputError:
    return InputError(
        f'"{column}" cannot be both ', Option("target"), " and ", option, ".", column=column
    )


def _matching(patterns: Sequence[str], names: list[str], option: Option) -> list[str]:
    """Expand names and patterns such as `TIME*`. Each must match something."""
    matched = []
    for pattern in patterns:
        globbed = [name for name in names if fnmatchcase(folded(name), folded(pattern))]
        exact = find_column(pattern, names) or not globbed
        matched += [require_column(pattern, names, option)] if exact else globbed
    return matched


def _set_aside(
    table: pl.DataFrame,
    target: str | None,
    id: str | None,
    drop: Sequence[str],
    use: Sequence[str],
    hints: Hints,
) -> dict[str, str]:
    """Return the columns that the options leave out, each with the reason."""
    names = [name for name in table.columns if name != target]
    dropped = [name for name in _matching(drop, table.columns, Option("drop")) if name != target]
    if clash := [name for name in dropped if name in hints.keep]:
        raise InputError(
            f'"{clash[0]}" is in both ',
            Option("drop"),
            " and ",
            Option("keep"),
            ". Choose one.",
            column=clash[0],
        )
    used = {*_matching(use, table.columns, Option("use")), *hints.keep} if use else set(names)
    unused = f"not in {on_command_line(Option('use'))}"  # The report shows it.
    reasons = {name: unused for name in names if name not in used}
    if dropped:
        samples = {}
        for name in dict.fromkeys([*dropped, *names]):
            with suppress(InputError):  # A column that cannot be read repeats nothing.
                sample = table[name].gather_every(table.height // repeats.SAMPLE + 1)
                samples[name] = read_cells(Column(name, "number"), sample).values[0]
        for name, first in repeats.repeated_tests(samples).items():
            if first in dropped and name not in hints.keep:
                reasons[name] = f'dropped with "{first}", the same test'
    return reasons | dict.fromkeys(dropped, "dropped") | dict.fromkeys(each_spelled(id), "the ID")

"""Respells a table's levels as a model's column has them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from evorisk.columns.column import FEWEST, Column
from evorisk.columns.reading import Reading, key, plain_numbers
from evorisk.matching.finding import Finder
from evorisk.matching.questions import unsure_codes
from evorisk.matching.source import Source
from evorisk.matching.step import Step, step_words

_COMMON = 0.2


def level_step(
    column: Column, heading: str, source: Source, finder: Finder, *, is_named: bool
) -> Step | None:
    """Under the model's own header, a word is respelled only if the whole table spells it so."""
    own = source.columns[0]
    if not source.is_worked_out:
        source = Source.of(replace(own, kind="category", scale=None))
    reading = _as_words(source.read(finder.table))
    told = () if source.is_worked_out or own.meanings == column.meanings else own.meanings
    spellings = _respellings(column, reading.words)
    if is_named and not told:
        counts = reading.word_counts
        rows, present = dict(zip(reading.words, counts, strict=True)), set(map(key, reading.words))
        spellings = {
            word: level
            for word, level in spellings.items()
            if rows[word] >= FEWEST and key(level) not in present
        }
    if not told:
        _require_meanings(column, own, [spellings.get(w, w) for w in reading.words], is_named)

    if spellings and not source.is_worked_out and _is_doubtful(column, reading, spellings, told):
        raise unsure_codes(own, finder.words(replace(own, meanings=())), fitted_levels(column))

    spelt = {key(level): level for level in column.levels}
    pairs = {c: spellings.get(word) or spelt.get(key(word), word) for c, word in told} or spellings
    fitted = set(map(key, column.missing_codes))
    blanks = [code for code in own.missing_codes if key(code) not in fitted]
    readings = [
        *(f'"{a}" as "{b}"' for a, b in pairs.items()),
        *(f'"{c}" as blank' for c in blanks),
    ]
    if not readings and heading == own.name and not source.is_worked_out:
        return None

    def make(table: Any) -> list[pl.Series]:
        found = _as_words(source.read(table))
        levels = spellings if is_named and not told else _respellings(column, found.words)
        words = [*(levels.get(word, word) for word in found.words), None]
        return [pl.Series(heading, words, pl.String).gather(found.codes)]

    changes = [f"read with {', '.join(readings)}"] if readings else []
    return Step(step_words(column, heading, source, changes), source.columns, make)


def _is_doubtful(
    column: Column, reading: Reading, spellings: dict[str, str], told: Sequence[tuple[str, str]]
) -> bool:
    """Say whether a guess leaves one of the model's levels with no word, beside a likely one.

    Beside an H for "hombre", whether that is unknown or is said to be male, an M is no man.
    """
    levels = [key(spellings.get(word, word)) for word in reading.words]
    fitted = set(map(key, fitted_levels(column)))
    said = {key(word) for _, word in told}
    guessed = {key(level) for word, level in spellings.items() if key(word) not in said}
    if fitted <= set(levels) or not guessed:
        return False
    counts = reading.word_counts
    unknown = sum(n for level, n in zip(levels, counts, strict=True) if level not in fitted)
    given = {level for word, level in zip(reading.words, levels, strict=True) if key(word) in said}
    return bool(guessed & given or unknown > _COMMON * counts.sum())


def _as_words(reading: Reading) -> Reading:
    """What is worked out comes as the numbers 0 and 1."""
    if not len(reading.values):
        return reading
    codes = np.nan_to_num(reading.values[0], nan=-1).astype(np.int64)
    return replace(reading, words=["no", "yes"], codes=codes)


def fitted_levels(column: Column) -> tuple[str, ...]:
    """A model may have taken yes and no, or any codes, as numbers."""
    if column.kind == "category":
        return column.levels
    low, high = column.quantities[0].clamp
    return tuple(map(str, range(round(low), min(round(high), round(low) + 9) + 1)))


def _respellings(column: Column, words: list[str]) -> dict[str, str]:
    """Map each word that the model does not know to the one level that means the same."""
    if (known := column.measurement) is None:
        return {}
    levels = fitted_levels(column)
    meanings = Counter(map(known.level, levels))
    by_meaning = {
        known.level(level): level for level in levels if meanings[known.level(level)] == 1
    }
    if not all(known.level(level) for level in levels if level.isdigit()):
        return {}  # Beside a 2, a 1 need not mean yes.
    fitted = set(map(key, levels))
    return {
        word: by_meaning[meaning]
        for word in words
        if key(word) not in fitted and (meaning := known.level(word)) and meaning in by_meaning
    }


def _require_meanings(column: Column, own: Column, words: list[str], is_named: bool) -> None:
    """Ask about codes, unless they stand under the model's own header and are the model's."""
    if (known := column.measurement) is None or not words:
        return
    levels = fitted_levels(column)
    fitted = {key(text) for text in (*levels, *dict(column.meanings))}
    is_known = any(key(word) in fitted for word in words)
    if column.kind != "category" and is_named:
        is_unsure = not plain_numbers(words) and all(map(known.level, words))
        is_unsure = is_unsure and not _respellings(column, words)
    elif is_named:
        is_unsure = not is_known and all(map(str.isdigit, words))
    else:
        codes = [word for word in (*words, *levels) if word.isdigit()]
        is_unsure = not all(map(known.level, codes)) and (
            any(map(str.isdigit, words)) or not is_known
        )
    if is_unsure:
        raise unsure_codes(own, sorted(words), levels)

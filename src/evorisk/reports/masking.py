"""Hides counts that are small enough to point at a patient."""

from collections.abc import Sequence

from evorisk.columns.column import FEWEST

NOTE = (
    f"A count from 1 to {FEWEST - 1} shows as <{FEWEST}. Where a total would give it away, the "
    'next smallest is "masked" too.'
)


def counted(count: int) -> str:
    return f"<{FEWEST}" if 0 < count < FEWEST else f"{count:,}"


def hidden(counts: Sequence[int]) -> list[int | None]:
    """Blank the small parts of a known total. One alone could be worked out, so blank another."""
    ranked = sorted((i for i, count in enumerate(counts) if count), key=counts.__getitem__)
    small = sum(counts[i] < FEWEST for i in ranked)
    blanked = ranked[: max(small, 2) if small else 0]
    return [None if i in blanked else count for i, count in enumerate(counts)]


def masked(counts: Sequence[int], shares: bool = False) -> list[str]:
    """Write the parts of a known total, each with its share of it if asked."""

    def text(count: int, shown: int | None) -> str:
        if shown is None:
            return counted(count) if count < FEWEST else "masked"
        return f"{count:,} ({count / sum(counts):.1%})" if shares and count else f"{count:,}"

    return list(map(text, counts, hidden(counts)))

"""What a number's cell in a workbook says.

A spreadsheet holds `5.6%` as 0.056, and only `CELL`, which is volatile and lacking on the web, can
see the format. So the cells for numbers are formatted as text, which keeps what is typed. But a
paste brings numbers with their own formats. A number that may be a percentage is taken as one where
it can be nothing else, and otherwise gets no risk.
"""

from evorisk.catalogue.units import unit_key
from evorisk.columns.column import Column
from evorisk.columns.reading import own_unit

UNSURE = "a percentage or not"
_MOST_PERCENT = 200  # as of a predicted value
_ENOUGH = 30  # numbers, for their column to be plainly in hundredths
_DECIMAL_MARK = "MID(1/2,2,1)"  # that of the spreadsheet's user


def may_be_percent(column: Column) -> bool:
    if own_unit(column):
        return _is_percent(column)
    return not column.measurement and column.quantities[0].clamp[1] <= _MOST_PERCENT


def hundredths(column: Column, cells: str) -> str:
    """Spell how many numbers a range has if most are far below the usual value, and else 0."""
    (quantity,) = column.quantities
    usual = quantity.fill if quantity.fill > 0 else quantity.clamp[1] / 10
    small = f'COUNTIFS({cells},">0",{cells},"<"&{usual:G}/10)'
    return f'IF(2*{small}>COUNTIF({cells},">0"),COUNT({cells}),0)'


def entry(column: Column, cell: str, in_hundredths: str) -> str:
    """Spell what to read in place of `cell`. `in_hundredths` holds `hundredths` of its column."""
    number, text = cell, f'TRIM(SUBSTITUTE({cell},{_DECIMAL_MARK},"."))'
    if may_be_percent(column):
        number = _number(column, cell, in_hundredths)
        if not own_unit(column) and "%" not in "".join((*column.levels, *column.missing_codes)):
            text = f'LEFT({text},LEN({text})-(RIGHT({text})="%"))'
    return f'IF(ISNUMBER({cell}),{number},IF(ISTEXT({cell}),{text},{cell}&""))'


def _is_percent(column: Column) -> bool:
    return unit_key(own_unit(column) or "") == unit_key("%")


def _number(column: Column, cell: str, in_hundredths: str) -> str:
    (quantity,) = column.quantities
    (least, most), percent = quantity.accepted, f"ROUND(100*{cell},10)"
    is_accepted = f"AND({percent}>={least:G},{percent}<={most:G})"
    fits = is_accepted
    if not _is_percent(column):  # A count of 1 is far more common than a stray 100%.
        fits = f"AND({fits},OR({percent}<100,{percent}<={quantity.clamp[1]:G}))"
    is_small = f"AND({in_hundredths}>0,ABS({percent})<={_MOST_PERCENT})"
    unsure = f'IF(AND({cell}<>0,OR({fits},{is_small})),"{UNSURE}",{cell})'
    if not _is_percent(column):
        return unsure
    is_plain = f"OR({cell}<{max(column.possible[0], 0):G},{in_hundredths}>={_ENOUGH})"
    is_sure = f"AND({cell}>0,{cell}<{least:G},{is_accepted},{is_plain})"
    return f'IF({is_sure},SUBSTITUTE({percent},{_DECIMAL_MARK},".")&"%",{unsure})'

"""How a spreadsheet spells the steps, with functions that Excel 2013 and LibreOffice both have."""

from functools import reduce

from evorisk.exports.language import Language
from evorisk.expressions.operators import Op


def _without(text: str, olds: list[str], new: str) -> str:
    return reduce(lambda inner, old: f"SUBSTITUTE({inner},{old},{new})", olds, text)


_SPACES = ["CHAR(9)", "CHAR(10)", "CHAR(13)", "_xlfn.UNICHAR(160)"]
_TEXT = "IFERROR(LOWER(TRIM(" + _without('{0}&""', _SPACES, '" "') + ')),"")'  # An error is blank.
_DAY = 'YEAR({0})&"-"&RIGHT("0"&MONTH({0}),2)&"-"&RIGHT("0"&DAY({0}),2)'
# Left to itself, NUMBERVALUE would also take 5%, 1,234 and dates.
_MARKS = _without("MID({0},2,99)", [f'"{digit}"' for digit in range(10)], '""')
_NUMBER = (
    f'IF(AND(OR({_MARKS}="",{_MARKS}="."),LEN({{0}})<99,ISNUMBER(FIND(RIGHT("x"&{{0}}),"0123456789")),'
    'ISNUMBER(FIND(LEFT({0}),"0123456789.+-"))),IFERROR(_xlfn.NUMBERVALUE({0},".",","),""),"")'
)
_LONGEST = 64
_CODES = f'_xlfn.UNICODE(MID({{0}}&REPT(" ",{_LONGEST}),ROW(Lists!$1:${_LONGEST}),1))'

EXCEL = Language(
    functions={
        "text": _TEXT,
        # A small number is a year that was typed alone, and no day in 1905.
        "date_text": f'IF(ISNUMBER({{0}}),IF({{0}}>2100,IFERROR({_DAY},"x"),"x"),{_TEXT})',
        "value": f"IF(ISNUMBER({{0}}),{{0}},{_NUMBER.replace('{0}', '{1}')})",
        "number": _NUMBER,
        "known": "ISNUMBER({})",
        "otherwise": "IF(ISNUMBER({0}),{0},{1})",
        "floor": "INT({})",
        "exp": "EXP({})",
        Op.LOG: "LN({})",
        Op.SQRT: "SQRT({})",
        Op.MAX: "MAX({},{})",
        Op.MIN: "MIN({},{})",
        "equal": "{}={}",
        "pick": "INDEX({1},1,{0}+1)",
        "among": "SUMPRODUCT(--EXACT({},{}))>0",
        "contains": "ISNUMBER(FIND({1},{0}))",
        "before": "TRIM(LEFT({0},FIND({1},{0}&{1})-1))",
        "after": "TRIM(MID({0},FIND({1},{0}&{1})+LEN({1}),99))",
        "mid": "MID({},{},{})",
        "plain": f"AND(LEN({{0}})<={_LONGEST},IFERROR(SUMPRODUCT(({_CODES}<32)+({_CODES}>126)"
        f"*(ABS({_CODES}-30463.5)>10496))=0,FALSE))",  # ASCII, or U+4E00 to U+9FFF
        "when": "IF({},{},{})",
        "all": "AND({each})",
        "any": "OR({each})",
        "not": "NOT({})",
    },
    joints={"all": ",", "any": ","},
    nothing='""',
    false="FALSE",
    array="{{{}}}",
    string='"{}"'.format,
    cell=str,
    double=lambda number: repr(number).removesuffix(".0").upper(),
)

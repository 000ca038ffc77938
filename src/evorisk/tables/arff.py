"""Weka's ARFF: a list of attributes, then comma-separated rows."""

import re

from evorisk.errors import InputError
from evorisk.tables import layout, limits
from evorisk.tables.lines import read_rows

_ATTRIBUTE = re.compile(r"""^[ \t]*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""", re.I | re.M)
_DATA = re.compile(r"^[ \t]*@data\b.*\n?", re.I | re.M)
_COMMENT = re.compile(r"^[ \t]*%.*", re.M)


def read_arff(text: str) -> layout.Sheet:
    """Return the cells as text. SciPy's reader refuses the stray spaces of real files."""
    text = _COMMENT.sub("", "\n".join(text.splitlines()))
    if not (data := _DATA.search(text)):
        raise InputError("it has no @data line, so it is not ARFF.")
    declarations, body = text[: data.end()], text[data.end() :]
    if body.lstrip().startswith("{"):
        raise InputError("it is sparse ARFF, which is not read. Save it as plain ARFF or CSV.")
    names = ["".join(spellings) for spellings in _ATTRIBUTE.findall(declarations)]
    limits.check_shape(body.count("\n"), len(names))
    quote = '"' if re.search(r'(^|,)\s*"', body, re.M) else "'"
    cells = read_rows(text, declarations.count("\n"), len(names), quotechar=quote, escapechar="\\")
    return layout.under_header(cells, names)

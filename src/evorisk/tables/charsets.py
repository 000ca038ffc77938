"""Bytes become text, in the encoding that the user names or that chardet finds."""

import codecs
import re
from itertools import filterfalse, islice

from evorisk.errors import InputError, Option

EXAMINED_BYTES = 16 * 2**20
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "koi8-r"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
]
_SAMPLED_LINES, _SAMPLED_BYTES = 2_000, 2**20
# These end a cell. No character of those encodings holds one of these bytes.
_TO_TABS = bytes.maketrans(b',;"<>', 5 * b"\t")
# Signs such as ² and µ show no language. These words tip such a tie to Windows-1252.
_ENGLISH = b"the patient with the"
# A laboratory's signs, where they are all that a file has beyond ASCII: those of units, and arrows.
_SIGNS = {
    "cp1252": re.compile(rb"(?:[\x00-\x7f]|[\xb0-\xb3\xb5\xd7](?![\x80-\xff]))+"),
    "gb18030": re.compile(rb"(?:[\x00-\x7f]|\xa1[\xc0\xc1\xdc\xdd\xe3\xe6\xfc\xfd]|\xa6\xcc)+"),
}
_DECLARATION = re.compile(rb"<meta[^>]*charset|<\?xml[^>]*encoding", re.I)


def codec_name(encoding: str) -> str:
    """Return Python's name for the encoding that the user gave."""
    try:
        "a".encode(encoding)  # Codecs such as "hex" are not for text.
    except (LookupError, ValueError) as error:
        raise InputError(
            Option("encoding"),
            f': there is no encoding "{encoding}". Use a name such as utf-8, cp1252, '
            "cp1251, gb18030, big5, cp932 or cp949.",
        ) from error
    return codecs.lookup(encoding).name


def encoding_of(data: bytes, given: str | None = None) -> str:
    if given is not None:
        if not data.startswith(codecs.BOM_UTF8):
            return given
        if not given.startswith("utf-8"):
            raise InputError(
                f"it is marked as UTF-8, not {given}. Leave out ", Option("encoding"), "."
            )
        return "utf-8-sig"
    declared = _DECLARATION.search(data[:4_096])
    is_whole = declared or data.find(b"\0", 0, EXAMINED_BYTES) >= 0
    sample = data if is_whole else _sample(data)
    if not sample:
        return "utf-8"
    import chardet  # It is slow to load, and most files are ASCII.

    by_signs = [name for name, signs in _SIGNS.items() if not is_whole and signs.fullmatch(sample)]
    found = chardet.detect(
        sample,
        max_bytes=EXAMINED_BYTES,
        include_encodings=None if declared else by_signs or _ENCODINGS,
        prefer_superset=True,
        compat_names=False,
    )
    if (encoding := found["encoding"]) is None:
        raise InputError("it is not a table of a known format. Save it as CSV or xlsx.")
    return codecs.lookup(encoding).name


def _sample(data: bytes) -> bytes:
    """Return each cell that is not ASCII once. Digits and repeats would drown their letters."""
    head = data[:EXAMINED_BYTES]
    if head.isascii():
        return b""
    whole = head.splitlines()[: -1 if len(head) < len(data) else None]
    lines = islice(filterfalse(bytes.isascii, whole), _SAMPLED_LINES)
    text = b"\t".join(lines)
    text = text[: text.find(b"\t", _SAMPLED_BYTES) + 1 or None]
    cells = dict.fromkeys(filterfalse(bytes.isascii, text.translate(_TO_TABS).split(b"\t")))
    return b"\n".join([*cells, _ENGLISH, b""]) if cells else b""


def to_utf8(data: bytes, given: str | None) -> tuple[bytes, str | None]:
    """Also make every line end in a line feed, and return the encoding if it is worth stating."""
    data = data.removesuffix(b"\x1a")  # Old programs end a file so.
    encoding = encoding_of(data, given)
    if given or encoding != "utf-8":
        data = data.decode(encoding).encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data, stated(encoding, data)


def stated(encoding: str, text: str | bytes) -> str | None:
    """Return the encoding, unless it is Unicode or the text is ASCII, when it cannot mislead."""
    return None if encoding.startswith("utf") or text.isascii() else encoding


def undecodable(given: str | None) -> InputError:
    if given is not None:
        return InputError(
            f"its text is not in {given}. Give another ", Option("encoding"), ", or leave it out."
        )
    return InputError(
        "its encoding is mixed, or not the one that it seems to be. Name it with ",
        Option("encoding"),
        ", such as ",
        Option("encoding", "cp1252"),
        ", or save the table as UTF-8.",
    )

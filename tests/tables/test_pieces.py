import io

import polars as pl
import pytest

import evorisk
from evorisk.tables import pieces


@pytest.fixture
def table(exams):
    remarks = pl.Series("remark", ['said "no",\nthen left', None, "北京"] * 1_000)
    return (
        exams.with_columns(remarks)
        .with_row_index("ID")
        .with_columns(pl.col("ID").cast(pl.String).str.zfill(6))
    )


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "LETTERS", 40_000)
    monkeypatch.setattr(pieces, "CELLS", 9_000)


@pytest.mark.parametrize("form", ["plain", "european", "parquet"])
def test_a_streamed_file_gives_the_same_bytes_as_a_whole_one(model, table, tmp_path, request, form):
    path = tmp_path / ("exams.parquet" if form == "parquet" else "exams.csv")
    if form == "parquet":
        table.write_parquet(path, row_group_size=700)
    elif form == "plain":
        table.write_csv(path)
    else:
        text = table.write_csv(separator=";", decimal_comma=True, line_terminator="\r\n")
        path.write_text(f"Check-ups\r\n\r\n{text}\r\nTotal;3000\r\n", encoding="utf-16", newline="")
    whole = evorisk.predict(model, path, out=tmp_path / "whole.csv", id="ID")
    request.getfixturevalue("small_pieces")
    assert len(list(pieces.read_pieces(path, None, None, None, []))) > 8
    streamed = evorisk.predict(model, path, out=(stream := io.BytesIO()), id="ID")
    assert stream.getvalue() == (tmp_path / "whole.csv").read_bytes()
    assert (streamed.table, streamed.counts, streamed.flagged) == (
        None,
        whole.counts,
        whole.flagged,
    )
    assert evorisk.predict(model, path, id="ID").table.equals(whole.table)


@pytest.mark.parametrize("fault", ["units", "line"])
def test_a_fault_near_the_end_leaves_no_output(model, table, tmp_path, small_pieces, fault):
    if fault == "units":
        table = pl.concat([table, table.with_columns(pl.col("Waistline") * 10)])
    (tmp_path / "exams.csv").write_text(table.write_csv() + "1," * 50 * (fault == "line"), "utf-8")
    for out in (tmp_path / "risks.csv", stream := io.BytesIO()):
        with pytest.raises(evorisk.InputError, match=r"other units|counting from line"):
            evorisk.predict(model, tmp_path / "exams.csv", out=out)
    assert ([path.name for path in tmp_path.iterdir()], stream.getvalue()) == (["exams.csv"], b"")

import zipfile

import numpy as np
import openpyxl
import polars as pl
import pytest
import xlsxwriter
import xlwt

import evorisk
from evorisk import InputError
from evorisk.tables import limits
from evorisk.tables.writing import to_csv, to_xlsx


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (path := tmp_path / "table.csv").write_text(content, encoding="utf-8")
        return evorisk.read_table(path, **options)

    return read


def test_no_cells_text_is_lost(read):
    table = read(
        "a,b,c,d,e\n007,123456789012345678,12345678901234567890123,1.10,None\n8,1,2,1.1,-\n",
        text=["D"],
    )
    assert table.row(0) == ("007", 123456789012345678, "12345678901234567890123", "1.10", "None")


def test_headers_are_tidied_and_repeats_told_apart(read):
    table = read(',SCR," SCR ","Waist\n(cm)",SCR (2),\n1,2,3,4,5,\n')
    assert table.columns == ["column_1", "SCR", "SCR (3)", "Waist (cm)", "SCR (2)"]


def test_a_header_repeated_by_joining_exports_is_no_row(read):
    assert read("a,b\n1,2\na,b\n3,4\n").rows() == [(1, 2), (3, 4)]


@pytest.mark.parametrize("rows", ["6,148,33.6\n1,85,26.6\n", "40,Male,No\n58,Male,No\n"])
def test_a_table_with_no_header_is_refused_until_told(read, rows):
    with pytest.raises(InputError, match="header=False"):
        read(rows)
    assert read(rows, header=False).shape == (2, 3)
    assert read(rows, header=True).shape == (1, 3)


def test_a_line_of_units_and_a_total_are_no_patients(read):
    table = read("id,waist,glucose\n,(cm),mmol/L\nP1,80,5\nP2,90,6\nTotal,170,11\nMean:,85,5.5\n")
    assert table.rows() == [("P1", 80, 5), ("P2", 90, 6)]
    assert read("id,PRO,GLU,WBC\n,-,-,0-2/HPF\nP2,+,-,3-5/HPF\n").height == 2


def test_accents_in_utf_8_are_never_taken_for_chinese(read):
    assert set(read("name,x\n" + "Raë Mâgô-Duçbärâ,1\n" * 50)["name"]) == {"Raë Mâgô-Duçbärâ"}


def test_stray_commas_and_quotes_are_read_but_a_shifted_row_is_named(read):
    assert read('a,b\n1,2,\n3,5" x\n4\n5, "y, z"\n')["b"].to_list() == ["2", '5" x', None, "y, z"]
    with pytest.raises(InputError, match="line 4 has 3 fields"):
        read("a,b\n1,2\n3,4\n5,6,7\n8,9\n")
    with pytest.raises(InputError, match="line 3 has a stray quotation mark"):
        read('a,b\n1,2\n3,"4\n5,6\n')


def test_an_ambiguous_number_follows_the_table_or_the_option_or_is_refused(read):
    assert read('a,b\n"1,234",0.5\n')["a"].item() == 1234
    assert read("a;b\n1.234;0,5\n")["a"].item() == 1234
    assert read("a;b\n1,234;0,5\n")["a"].item() == 1.234
    assert read('a,b\n"1,234",5\n', decimal=",")["a"].item() == 1.234
    with pytest.raises(InputError, match=r'"a", "1.234".*decimal='):
        read("a;b\n1.234;5\n")
    with pytest.raises(InputError, match=r'"a", "1,234".*decimal='):
        evorisk.audit(read('a,b\n"1,234",5\n'))
    assert evorisk.audit(read('a,b\n"1,234",5\n'), drop="a").rows == 1


@pytest.mark.parametrize(
    ("mark", "last", "expected"),
    [
        (".", "007;NA;5", ("007", None, 5)),
        (".", "1;<0.5;5.5", (1, "<0.5", 5.5)),
        (".", "1;2.5;1,234", (1, 2.5, 1234)),
        (",", "1;2,5;1.234", (1, 2.5, 1234)),
        (",", "1;2,5;1,234", (1, 2.5, 1.234)),
    ],
)
def test_a_surprise_at_the_end_of_a_large_file_is_read_as_in_a_small_one(
    read, mark, last, expected
):
    lines = "".join(f"{i};{i % 50}{mark}25;{i % 7 or 'NA'}\n" for i in range(100_000))
    table = read(f"id;x;n\n{lines}{last}\n")
    assert table.row(-1) == expected
    assert (float(table["x"][51]), table["n"][51], table["n"][49]) == (1.25, 2, None)


def test_a_workbook_of_two_tables_needs_a_sheet(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as workbook:
        for year in (2023, 2024):
            sheet = workbook.add_worksheet(f"Year {year}")
            sheet.write_row(0, 0, ["year", "tiny"])
            sheet.write_row(1, 0, [year, 1.23456789012e-12])
    with pytest.raises(InputError, match="`sheet`"):
        evorisk.read_table(path)
    assert evorisk.read_table(path, sheet="year 2024").rows() == [(2024, 1.23456789012e-12)]


def test_percentages_and_padded_ids_are_read_as_excel_shows_them(tmp_path):
    cells = [(7, "000"), (0.056, "0.0%"), (5.6, '0.0"%"')]
    old = xlwt.Workbook()
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as new:
        sheets = new.add_worksheet(), old.add_sheet("Data")
        for column, (value, code) in enumerate(cells, start=1):
            styles = new.add_format({"num_format": code}), xlwt.easyxf(num_format_str=code)
            for sheet, style in zip(sheets, styles, strict=True):
                sheet.write(1, column, f"c{column}")
                sheet.write(2, column, value, style)
    old.save(tmp_path / "t.xls")
    for name in ("t.xlsx", "t.xls"):
        assert evorisk.read_table(tmp_path / name).rows() == [("007", "5.6%", 5.6)]


def test_ditto_marks_cannot_join_rows_but_a_note_may_have_lines(read):
    with pytest.raises(InputError, match="joins several rows"):
        read('id,note,age\n1,",30\n2,ok,40\n3,",50\n')
    assert read('id,note,age\n1,"tired,\nthirsty",30\n').height == 1


@pytest.mark.parametrize(
    "content",
    [
        '"age"\t"bmi"\n"1"\t50\t25.5\n"2"\t60\t30\n',
        "Hospital:,North\nage,bmi\n50,25.5\n60,30\n",
        "age,bmi\n50,25.5\n60,30\n\x1a",
        'age,bmi,symptoms\n50,25.500,"1,3"\n60,30.000,2\n',
    ],
    ids=["R's row names", "a wide title", "end-of-file byte", "a list of codes"],
)
def test_what_surrounds_the_columns_does_not_change_them(read, content):
    assert read(content)["age", "bmi"].rows() == [(50, 25.5), (60, 30)]


def test_a_cell_merged_down_holds_for_each_row(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.merge_range("B2:C2", "Visits")
        sheet.write_row("B3", ["id", "bmi"])
        sheet.merge_range("B4:B5", "P1")
        sheet.write_column("C4", [21.5, 22.5])
    assert evorisk.read_table(path).rows() == [("P1", 21.5), ("P1", 22.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (",".join(f"c{i}" for i in range(5_001)) + "\n1\n", "limit is 5,000"),
        ("a,b\n1," + "x" * 33_000 + "\n", "32 KiB"),
        ("a,b\n1," + "x" * 200_000 + "\n", "32 KiB"),
        ("a\n" + "1\n" * 20_000_001, "20,000,000"),
    ],
    ids=["empty", "header only", "columns", "cell", "huge cell", "rows"],
)
def test_a_table_past_a_limit_is_refused_by_name(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 10_000)
    with zipfile.ZipFile(path := tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", "a,b\n" + "1,2\n" * 5_000)
    with pytest.raises(InputError, match="unpacked"):
        evorisk.read_table(path)


def test_written_text_cannot_run_in_a_spreadsheet(tmp_path):
    ids = ["=1+1", "@x", "-2+3", "-5", "007", "http://a", None]
    table = pl.DataFrame({"=id": ids, "risk": np.linspace(0, 1, 7)})
    cells = [line.split(",")[0] for line in to_csv(table).decode("utf-8-sig").splitlines()]
    assert cells == ["'=id", "'=1+1", "'@x", "'-2+3", "-5", "007", "http://a", ""]
    (path := tmp_path / "t.xlsx").write_bytes(to_xlsx(table))
    written = list(openpyxl.load_workbook(path).active["A"])
    assert [cell.value for cell in written] == ["=id", *ids]
    assert {cell.data_type for cell in written[:-1]} == {"s"}


def test_a_last_column_that_no_row_reaches_is_blank(tmp_path):
    (path := tmp_path / "t.csv").write_text("age,bmi,remark\n50,24.1\n61,30.2\n")
    assert evorisk.read_table(path).rows() == [(50, 24.1, None), (61, 30.2, None)]


def test_a_large_file_may_have_no_column_of_numbers(tmp_path):
    (path := tmp_path / "t.csv").write_text("name,answer\n" + "some words,yes\n" * 200_000)
    assert evorisk.read_table(path).shape == (200_000, 2)


def test_a_semicolon_inside_quotes_on_every_line_is_no_separator(tmp_path):
    path = tmp_path / "exams.csv"
    path.write_text('age,"drugs; doses"\n' + '50,"a; b"\n61,"c; d"\n' * 3)
    assert evorisk.read_table(path).head(2).to_dicts() == [
        {"age": 50, "drugs; doses": "a; b"},
        {"age": 61, "drugs; doses": "c; d"},
    ]

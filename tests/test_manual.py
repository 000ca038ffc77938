"""Runs the manual's commands on a small simulated table. Doctests run its Python."""

import re
import shlex
from pathlib import Path

import polars as pl
import pytest

import evorisk
from evorisk.tables.writing import to_xlsx

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A later option wins, so these only make an example quicker.
QUICKER = {
    "fit": ["--folds", "2"],
    "compare": ["--method", "formula", "--folds", "2"],
    "sweep": ["--runs", "1", "--cost", "9", "--set", "generations=2"],
}


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    found = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("evorisk ")]
    # A cluster and the app have tests of their own.
    return [arguments for arguments in found if not {"--cluster", "app"} & set(arguments)]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page)], ids=lambda page: page.name
)
def test_a_pages_commands_run_in_order(cli, page):
    def table(seed):
        rows = (
            evorisk.simulate(400, seed=seed)
            .with_row_index("Patient No", 1_000)
            .rename({"Class": "diabetes"})
        )
        tests = ["Waistline", "Height", "TG", "HDLC", "GLU", "ALT", "AST", "PLT"]
        dates = pl.col("^Date of .*$").cast(pl.String)
        return rows.select("Patient No", "Sex", dates, *tests, "diabetes")

    Path("exams.xlsx").write_bytes(to_xlsx(table(0)))
    Path("other_hospital.xlsx").write_bytes(to_xlsx(table(1)))
    table(2).drop("diabetes").write_csv("new_exams.csv")
    table(3).rename({"diabetes": "class"}).write_csv("uci_early_diabetes.csv")
    pl.DataFrame({"column": ["TG", "HDLC"], "price": 0.02, "panel": "lipids"}).write_csv(
        "prices.csv"
    )
    follow_up = {"days": pl.col("Patient No") * 37 % 3_650, "died": pl.col("Patient No") % 9 == 0}
    visits = table(4).with_columns(**follow_up).cast({"died": pl.Int8})
    visits.rename({"diabetes": "event"}).write_csv("visits.csv")
    labs = {"patient": ["A"] * 3, "drawn": ["2020-01-01", "2020-01-01", "2021-01-01"]}
    labs |= {"assay": ["glucose", "hba1c", "hba1c"], "result": [5.2, 5.9, 6.6]}
    pl.DataFrame(labs | {"unit": ["mmol/L", "%", "%"]}).write_csv("labs.csv")
    Path("people.xlsx").write_bytes(to_xlsx(pl.DataFrame({"patient": ["A"], "age": [50]})))
    if not any(arguments[0] in ("fit", "demo", "simulate") for arguments in commands(page)[:2]):
        evorisk.fit("exams.xlsx", target="diabetes", folds=0, out="run")
    for command, *arguments in commands(page):
        quicker = QUICKER.get(command, [])
        force = ["--force"] * (command not in ("audit", "show"))
        run = cli(command, *arguments, *quicker, *force)
        assert run.code == 0, (command, arguments, run.err)


def test_links_lead_to_pages_and_headings_that_exist():
    for page in [*PAGES, ROOT / "CONTRIBUTING.md"]:
        for path, anchor in re.findall(
            r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, (page.name, path, anchor)


def test_the_reference_names_every_public_name():
    text = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [
        name for name in evorisk.__all__ if not re.search(rf"`(evorisk\.)?{name}\b", text)
    ] == []

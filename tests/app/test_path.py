"""Drives the app in Chromium, from an empty start."""

import io
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from playwright.sync_api import expect

import evorisk
from evorisk.tables.writing import to_xlsx

EXPORTS = {
    "Calculator": "html",
    "Paper version": "latex",
    "R function": "r",
    "Python module": "python",
    "SQL query": "sql",
}


def repeat(app, cli):
    """Run the command that the page shows."""
    app.press("Downloads")
    run = cli(*shlex.split(app.page.inner_text(".command"))[1:])
    assert run.code == 0, run.err


def test_the_demo_leads_to_every_download_and_to_the_commands_own_model(app, cli):
    for step in ("Try the demo", "Next", "Next", "Fit the model"):
        app.press(step)
    app.finish()
    expect(app.page.frame_locator("iframe").locator(".headline")).to_contain_text("Of 1,000 people")

    assert cli("demo").code == 0
    model = Path("evorisk-demo/model.evorisk")
    app.press("Downloads")
    assert app.download("Model") == model.read_bytes()
    assert app.download("Report") == model.with_name("report.html").read_bytes()
    assert app.download("Figures") == model.with_name("results.json").read_bytes()
    for name, to in EXPORTS.items():
        assert app.download(name).decode() == evorisk.export(model, to)
    assert app.download("Excel workbook").startswith(b"PK")

    app.press("Formula and size")
    app.press("Use 2 lines")
    app.press("Downloads")
    assert app.download("R function").decode() == evorisk.export(model, "r", size=2)
    Path("small.evorisk").write_bytes(app.download("Model"))
    assert evorisk.load("small.evorisk").formula_ == evorisk.load(model, size=2).formula_
    app.press("Try a patient")
    expect(app.page.frame_locator("iframe").locator("h1")).to_have_text(
        "Diabetes in simulated check-ups"
    )


def test_chinese_headers_are_corrected_settled_and_fitted_as_the_command_does(app, cli, checkups):
    table = checkups.select(
        性别=pl.col("Sex").replace({"Male": "1", "Female": "2"}),
        腰围="Waistline",
        甘油三酯="TG",
        谷丙转氨酶="ALT",
        用药=pl.col("Class") * 500,
        糖尿病=pl.col("Class").replace_strict({0: "健康人", 1: "患者"}),
    )
    app.open(table.write_csv().encode("gb18030"), "体检 2026.csv")
    expect(app.page.locator("li", has_text="腰围")).to_contain_text("Waist circumference")
    app.press("Correct: 性别")
    app.page.select_option("#kind", "category")
    app.page.fill("#codes", "1 = male; 2 = female")
    app.press("Save")
    expect(app.page.locator("li", has_text="性别")).to_contain_text("female")
    app.press("Leave out: 谷丙转氨酶")

    app.press("Next")
    app.name_outcome("糖尿病", cost="4", folds="2", title="糖尿病风险")
    app.page.get_by_label("患者").select_option("positive")
    app.page.get_by_label("健康人").select_option("negative")
    app.press("Next")
    assert '"用药" is a leak' in app.text
    assert app.page.get_by_text("Fit the model").count() == 0
    app.press("Leave out: 用药")
    app.press("Fit the model")
    app.finish()

    repeat(app, cli)
    assert app.download("Model") == Path("evorisk-run/model.evorisk").read_bytes()
    model = evorisk.load("evorisk-run/model.evorisk")
    assert (model.threshold_, model.provenance_.outcome.positive) == (0.2, ("患者",))
    assert {c.name: c.levels for c in model.columns_ if c.inputs} == {
        "性别": ("female", "male"),
        "腰围": (),
        "甘油三酯": (),
    }


def test_follow_up_is_asked_for_and_each_error_stands_beside_its_control(app, checkups):
    spans = np.random.default_rng(0).integers(200, 3_000, checkups.height)
    app.open(checkups.with_columns(followup=spans))
    app.press("Next")
    app.name_outcome("Class", cost="0", folds="0")
    app.press("Next")
    expect(app.page.locator("#cost")).to_be_focused()
    expect(app.page.locator(".field:has(#cost) .error")).to_contain_text("above 0")
    app.page.fill("#cost", "9")
    app.press("Next")
    app.press("Choose the follow-up time")
    app.page.select_option("#time", "followup")
    app.page.fill("#horizon", "5")
    app.press("Next")
    expect(app.page.locator(".field:has(#time_unit) .error")).to_contain_text("not say its unit")
    app.page.select_option("#time_unit", "days")
    app.press("Next")
    app.press("Fit the model")
    app.finish()
    timing = evorisk.load(*app.files("runs/*/model.evorisk")).provenance_.outcome.timing
    assert (timing.horizon, timing.span) == (5 * 365.25, "5 years")


def test_a_value_that_is_left_out_is_never_taken_as_healthy(app, checkups):
    app.open(checkups)
    app.press("Next")
    app.name_outcome("Class")
    app.page.get_by_label("0", exact=True).select_option("other")
    app.press("Next")
    expect(app.page.locator("#values .error")).to_contain_text("one as “Healthy”")


def test_two_words_for_yes_cannot_be_given_different_meanings(app, checkups):
    words = pl.when(Class=0).then(pl.lit("-")).when(pl.col("ID") % 2 == 0).then(pl.lit("+"))
    app.open(checkups.with_columns(Class=words.otherwise(pl.lit("pos"))))
    app.press("Next")
    app.name_outcome("Class")
    app.page.get_by_label("pos", exact=True).select_option("other")
    app.press("Next")
    expect(app.page.locator("#values .error")).to_contain_text("say the same")


def test_one_code_among_many_is_the_disease_and_the_steps_tab_saves_that(app, checkups):
    app.open(checkups.with_columns(Class=pl.col("ID") * 7 % 15))
    app.press("Next")
    app.name_outcome("Class")
    app.page.get_by_text("Its numbers are codes").click()
    app.page.select_option("#rest", "negative")
    app.page.get_by_label("7", exact=True).select_option("positive")
    for tab in ("3. Checks", "2. Outcome", "3. Checks"):
        app.press(tab)
    assert "900 rows, of which 60 are cases" in app.text


def test_one_columns_meanings_are_never_given_to_another(app, checkups):
    app.open(checkups.with_columns(alive=1 - pl.col("Class")))
    app.press("Next")
    app.name_outcome("alive")
    app.page.evaluate("document.querySelector('#target').value = 'Class'")  # as Back may do
    app.press("Next")
    expect(app.page.locator("#values .error")).to_be_visible()


def test_an_error_in_a_folded_part_of_the_form_is_shown(app, checkups):
    app.open(checkups.with_columns(Class=pl.col("ID") % 3))
    app.press("Next")
    app.name_outcome("Class")
    for value, meaning in enumerate(("negative", "positive", "competing")):
        app.page.get_by_label(str(value), exact=True).select_option(meaning)
    app.press("Next")
    expect(app.page.locator(".error")).to_have_text("“Competing event” needs “Follow-up time”.")
    expect(app.page.locator(".error")).to_be_visible()


def test_a_measured_outcome_takes_a_limit(app, checkups):
    app.open(checkups.drop("Class"))
    app.press("Next")
    app.name_outcome("TG", limit="1.7")
    app.press("Next")
    assert f"of which {(checkups['TG'] >= 1.7).sum()} are cases" in app.text


@pytest.fixture(scope="module")
def saved(checkups, tmp_path_factory):
    folder, needed = tmp_path_factory.mktemp("saved"), ["Sex", "Waistline", "TG"]
    table = checkups.select("ID", *needed, "Class")
    evorisk.fit(table, target="Class", cost=4, folds=0, settings={"force_in": needed}, out=folder)
    return folder / "model.evorisk"


@pytest.fixture
def elsewhere(checkups):
    """The same patients, as another hospital would type them."""
    return checkups.select(
        "ID",
        gender=pl.col("Sex").replace({"Male": "1", "Female": "2"}),
        K7=(pl.col("Waistline") / 2.54).round(6),
        triglycerides="TG",
        DM=pl.col("Class").replace_strict({0: "no", 1: "yes"}),
    )


def match(app):
    assert "2 of the 3 that the model needs are still open" in app.text
    app.page.get_by_label("Waist circumference").select_option("K7")
    app.page.get_by_label("1 means").select_option("Male")
    app.page.get_by_label("2 means").select_option("Female")
    app.press("Check again")
    app.page.locator("li", has_text="Waist circumference").get_by_label("Its unit").select_option(
        "in"
    )


def test_a_saved_model_scores_a_file_whose_columns_are_matched_on_screen(
    app, cli, saved, checkups, elsewhere
):
    app.open(saved.read_bytes(), "colleague.evorisk", "#model")
    app.press("Score a file")
    app.open(elsewhere)
    match(app)
    app.press("Score the file")
    app.finish()
    expected = evorisk.predict(saved, checkups)
    assert f"{expected.flagged} of 900 rows are at high risk" in app.text
    repeat(app, cli)
    content = app.download("Risks")
    assert content == Path("risks.csv").read_bytes()
    risks = pl.read_csv(io.BytesIO(content))["risk"].to_numpy()
    assert risks == pytest.approx(expected.table["risk"].to_numpy(), abs=1e-5, nan_ok=True)


def test_a_model_is_validated_and_recalibrated_at_another_hospital(
    app, cli, saved, checkups, elsewhere
):
    app.open(saved.read_bytes(), "colleague.evorisk", "#model")
    app.press("Validate")
    app.open(elsewhere)
    match(app)
    app.name_outcome("DM")
    app.page.get_by_label("Recalibrate").check()
    app.press("Run the validation")
    app.finish()
    repeat(app, cli)
    assert app.download("Model") == Path("evorisk-evaluation/model.evorisk").read_bytes()
    app.press("evorisk")
    auc = evorisk.evaluate(saved, checkups).validation.model.metrics.auc
    assert f"900 rows, AUC {auc:.3f}" in app.text


def test_a_model_is_fitted_again_on_what_another_table_has(app, checkups):
    app.start_fit(checkups, folds="0")
    app.finish()
    app.press("Score a file")
    app.open(checkups.drop("TG").rename({"Waistline": "K7"}), "clinic.csv")
    assert "It was not found" in app.text
    app.page.get_by_label("Waist circumference").select_option("K7")
    app.press("Fit again")
    app.finish()
    app.press("Score a file")
    app.press("clinic.csv")
    assert "All that the model needs is here" in app.text
    assert '"Waistline" is taken from "K7"' in app.text


def test_a_level_that_would_be_refused_is_asked_about_before_the_run(app, saved, checkups):
    app.open(saved.read_bytes(), "colleague.evorisk", "#model")
    app.press("Score a file")
    app.open(checkups.with_columns(pl.col("Sex").replace({"Male": "X"})))
    app.press("Score the file")
    expect(app.page.locator(".matches .error")).to_contain_text('"X"')
    app.page.get_by_label("X means").select_option("Male")
    app.press("Check again")
    assert "All that the model needs is here" in app.text


@pytest.mark.parametrize(
    ("control", "name", "content", "message"),
    [
        ("#table", "notes.json", b'[{"a": 1}]', "Cannot read notes.json: it is JSON"),
        ("#table", "empty.csv", b"", "Cannot read empty.csv"),
        ("#table", "wide.csv", (b"a," * 5_001 + b"\n" + b"1," * 5_001), "the limit is 5,000"),
        ("#model", "old.evorisk", b"text", "old.evorisk is damaged"),
    ],
    ids=["json", "empty", "wide", "model"],
)
def test_a_refused_file_is_named_beside_its_button_and_is_not_kept(
    app, control, name, content, message
):
    app.upload(content, name, control)
    expect(app.page.locator(f".upload:has({control}) .error")).to_contain_text(message)
    assert app.files("*/*") == []


def test_what_keeps_a_table_from_being_read_is_asked(app, checkups):
    app.open(checkups.write_csv(include_header=False).encode())
    app.press("It has no header")
    assert "900 rows and 7 columns" in app.text


def test_a_workbook_of_several_tables_offers_each_sheet(app, checkups):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        checkups.write_excel(book, "2025")
        checkups.head(70).write_excel(book, "2026")
    app.open(content.getvalue(), "exams.xlsx")
    app.press("Read the sheet 2026")
    assert "70 rows and 7 columns" in app.text


def test_a_bad_correction_is_shown_in_its_form_and_can_be_undone(app, checkups):
    app.open(to_xlsx(checkups), "exams.xlsx")
    app.press("Correct: Sex")
    app.page.fill("#codes", "male and female")
    app.press("Save")
    expect(app.page.locator(".editor .error")).to_contain_text('as in "0 = female; 1 = male"')
    app.press("Undo my corrections")
    assert "900 rows and 7 columns" in app.text


def test_a_table_of_2000_columns_is_shown_by_the_page_and_can_be_searched(app):
    values = np.random.default_rng(0).normal(size=(60, 2_000)).round(2)
    app.open(pl.DataFrame(values, [f"gene {n}" for n in range(2_000)]))
    assert app.page.locator(".columns > li svg").count() == 50
    app.press("More columns")
    app.press("Leave out: gene 50")
    assert "Page 2 of 40" in app.text
    app.page.get_by_role("searchbox").fill("GENE 1999")
    app.press("Find")
    assert app.page.locator(".columns > li b").all_inner_texts() == ["gene 1999"]


def test_headers_cells_and_names_stay_text(app, checkups):
    tag = "<i id=x>{{7*7}}\"'&amp</i>"
    table = checkups.with_columns(pl.col("Sex", "Class").cast(pl.String) + tag)
    app.open(table.rename({"Sex": f"Sex {tag}", "TG": f"TG {tag}"}), "a&lt;b.csv")

    def check():
        assert tag in app.text
        assert app.page.locator("#x").count() == 0

    check()
    assert "a&lt;b.csv" in app.page.inner_text("header")
    app.press("Leave out: TG")
    app.press("Next")
    app.name_outcome("Class", title=tag, folds="0")
    check()
    app.page.get_by_label(f"1{tag}").select_option("positive")
    app.page.get_by_label(f"0{tag}").select_option("negative")
    app.press("Next")
    check()
    app.press("Fit the model")
    app.finish()
    for screen in ("Formula and size", "evorisk"):
        app.press(screen)
        check()


def test_each_screen_fits_a_phone_and_the_keyboard_alone_reaches_the_fit(app):
    app.page.set_viewport_size({"width": 360, "height": 700})
    for name in (
        "Try the demo",
        "Next: the outcome",
        "Next: the checks",
        "Fit the model",
        "Cancel",
    ):
        assert app.page.evaluate("document.documentElement.scrollWidth") <= 360
        for _ in range(20):
            if app.page.evaluate("document.activeElement.innerText") == name:
                break
            app.page.keyboard.press("Tab")
        with app.page.expect_navigation():
            app.page.keyboard.press("Enter")
    assert app.page.inner_text("h1") == "Cancelled"

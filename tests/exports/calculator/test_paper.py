"""The printed page, and a scorecard followed by hand from nothing but its printed words."""

import re
from random import Random

import polars as pl
import pytest

import evorisk

NAMES = {"Age": "Age", "Waist circumference": "Waistline", "BMI": "BMI", "Triglycerides": "TG"}
NAMES |= {"Urine glucose": "GLU", "Sex": "Sex", "ALT": "ALT"}
GRADES = ["-", "±", "+", "++", "+++", "++++"]
BOXES = """bodies => bodies.flatMap((body) => [...body.rows].map((row) => [
  body.querySelector("th").firstChild.textContent.trim(),
  ...[".condition", ".points", ".if-blank"].map((name) => row.querySelector(name).textContent),
]))"""


def pages(page):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4")))


def printed(model, visit, folder):
    evorisk.export(model, "html", folder / "calculator.html")
    page = visit(folder / "calculator.html")
    page.emulate_media(media="print")
    return page


def holds(condition, value):
    def rank(text):
        return GRADES.index(text) if text in GRADES else float(text)

    for pattern, test in {
        r"is above (\S+)": lambda cut: rank(value) > rank(cut),
        r"is below (\S+)": lambda cut: rank(value) < rank(cut),
        r"is (\S+) or more": lambda cut: rank(value) >= rank(cut),
        r"is (\S+) or less": lambda cut: rank(value) <= rank(cut),
        r"is not blank": lambda: True,
        r"is (.+)": lambda level: value == level,
    }.items():
        if match := re.fullmatch(pattern, condition):
            return test(*match.groups())
    raise ValueError(condition)


def is_ticked(label, condition, if_blank, patient):
    if (value := patient[NAMES[label]]) is not None:
        return holds(condition, value)
    if not (match := re.fullmatch(r"tick if (.+?) (is .+?)(, or is blank too)?", if_blank)):
        return if_blank == "tick"
    source = patient[NAMES[match[1]]]
    return "blank too" in if_blank if source is None else holds(match[2], source)


@pytest.mark.parametrize("blank_share", [0, 0.2])
def test_following_the_paper_by_hand_gives_predicts_risk(exams, visit, tmp_path, blank_share):
    rng = Random(0)
    age = (
        pl.col("Date of physical examination", "Date of birth").cast(pl.String).str.head(4)
    ).cast(int)
    years = exams.select(age)
    table = exams.with_columns(Age=years[:, 0] - years[:, 1]).select(NAMES.values())

    def with_blanks(share):
        rows = table.cast(pl.String).to_dicts()
        return [{k: None if rng.random() < share else v for k, v in row.items()} for row in rows]

    model = evorisk.CSGAClassifier(cost_ratio=9, generations=10, random_state=0)
    model.fit(pl.DataFrame(with_blanks(blank_share), infer_schema_length=None), exams["Class"])
    page = printed(model, visit, tmp_path)
    boxes = page.locator(".card tbody").evaluate_all(BOXES)
    risks = [
        float(text.split()[1][:-1]) / 100 for text in page.locator(".risks li").all_inner_texts()
    ]
    most = int(re.search(r"if more than (\d+) values? \w+ blank", page.inner_text(".card"))[1])
    assert any("tick if" in box[3] for box in boxes) or not blank_share

    patients, followed = with_blanks(0.2)[:600], 0
    answers = model.assess(pl.DataFrame(patients, infer_schema_length=None))
    for patient, (risk, _, status, *_) in zip(patients, answers.rows(), strict=True):
        if sum(patient[name] is None for name in model.importance_) <= most:
            assert status != "missing_inputs"
            total = sum(int(p) for name, c, p, blank in boxes if is_ticked(name, c, blank, patient))
            assert risk is None or risks[total] == pytest.approx(risk), patient
            followed += risk is not None
    assert followed > 300


@pytest.mark.parametrize("trial", ["card"], indirect=True)
def test_a_scorecard_prints_as_one_page_with_room_to_write(trial, visit, tmp_path):
    page = printed(trial.model, visit, tmp_path)
    assert page.locator(".card tbody tr:visible").count() == trial.model.n_items_
    assert page.locator(".written span:visible").count() == len(trial.model.importance_)
    assert ("Patient" in page.inner_text("body"), page.is_visible("form")) == (True, False)
    assert "mmol/L" in page.inner_text(".card")
    assert pages(page) == 1
    latex = evorisk.export(trial.model, "latex")
    assert latex.count(r"\fbox") == trial.model.n_items_
    assert all(words in latex for words in ("Patient", "{0.4pt} mmol/L", "Give no total"))


def test_a_printed_result_has_each_value_with_its_unit(kidney, visit, tmp_path):
    page = printed(kidney, visit, tmp_path)
    assert not page.is_visible("#result")
    page.emulate_media(media="screen")
    page.get_by_label("Age").press_sequentially("67\n132\n78\n24.5\n83,1\n\nn\n1\n2+\n")
    page.emulate_media(media="print")
    lines = [" ".join(text.split()) for text in page.locator("#record tr").all_inner_texts()]
    assert {"Age 67 years", "Urine protein ++", "Current smoker No"} < set(lines)
    assert "C-reactive protein mg/L Blank: a typical value stands in" in lines
    assert "Provisional" in page.inner_text("#result")
    assert pages(page) == 1


def test_a_worked_out_value_prints_its_unit_in_the_units_column(kidney, visit, tmp_path):
    page = printed(kidney, visit, tmp_path)
    page.emulate_media(media="screen")
    page.click(".parts summary")
    page.get_by_label("Weight", exact=True).fill("81")
    page.get_by_label("Height", exact=True).fill("180")
    cells = page.locator("#record tr", has_text="Worked out").locator("td").all_text_contents()
    assert cells[:2] == ["25", "kg/m2"]

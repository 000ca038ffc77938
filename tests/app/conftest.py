import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import Page

import evorisk
from evorisk.app.server import running

FIT = 240_000  # milliseconds, since the first fit on a machine compiles the search


@dataclass
class App:
    page: Page
    link: str
    folder: Path
    scratch: Path

    def press(self, name):
        """Use a link or a button, and wait for the page that it leads to."""
        named = {"name": re.compile(f"^{re.escape(name)}")}
        control = self.page.get_by_role("button", **named).or_(
            self.page.get_by_role("link", **named)
        )
        with self.page.expect_navigation():
            control.first.click()

    def upload(self, table, name="exams.csv", control="#table"):
        path = self.scratch / name
        table.write_csv(path) if isinstance(table, pl.DataFrame) else path.write_bytes(table)
        self.page.set_input_files(control, path)

    def open(self, table, name="exams.csv", control="#table"):
        with self.page.expect_navigation():
            self.upload(table, name, control)

    def name_outcome(self, column, **typed):
        self.page.select_option("#target", column)
        self.page.wait_for_selector("#values select")
        self.page.get_by_text("More choices").click()
        for field, text in typed.items():
            self.page.fill(f"#{field}", text)

    def start_fit(self, table, **typed):
        self.open(table)
        self.press("Next")
        self.name_outcome("Class", **typed)
        self.press("Next")
        self.press("Fit the model")

    def finish(self):
        self.page.wait_for_selector("[data-progress]", state="detached", timeout=FIT)
        self.page.wait_for_load_state()

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_label(f"Download: {name}").click()
        return download.value.path().read_bytes()

    @property
    def text(self):
        return self.page.inner_text("main")

    def files(self, pattern):
        return sorted(self.folder.glob(pattern))


@pytest.fixture
def app(browser, tmp_path):
    """An empty app. In the end its pages must have had no fault, and asked no other address."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    with running(tmp_path / "app") as link:
        context.on("weberror", faults.append)
        context.on("request", lambda r: r.url.startswith((link, "data:")) or faults.append(r.url))
        context.on("response", lambda r: r.status < 500 or faults.append(r.url))
        context.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        page = context.new_page()
        page.goto(link)
        yield App(page, link, tmp_path / "app", tmp_path)
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def checkups():
    """A few columns, each under a header that the catalogue knows."""
    rows = evorisk.simulate(900, seed=2).with_row_index("ID", 1)
    return rows.select("ID", "Sex", "Waistline", "TG", "HDLC", "ALT", "Class")

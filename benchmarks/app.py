"""Seconds from choosing a file in Chromium to its result on screen, beside the command's."""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from cohorts import DATA
from harness import EVORISK, process, show, timed
from playwright.sync_api import sync_playwright
from shapes import SHAPES


def press(page, name, then):
    page.get_by_text(name).first.click()
    page.wait_for_selector(then, timeout=0)


def choose(page, table):
    page.set_input_files("#table", table)
    page.wait_for_selector("text=Next: the outcome", timeout=0)
    page.wait_for_load_state()


def turn(browser, table, target, folder):
    """Each turn has a new app, so that nothing is cached."""
    command = [*EVORISK, "app", "--no-browser", "--folder", tempfile.mkdtemp(dir=folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        page = browser.new_page()
        page.goto([server.stdout.readline() for _ in range(2)][-1])
        seconds = {"columns": timed(choose, page, table)[1]}
        seconds["a page again"] = timed(page.reload)[1]
        press(page, "Next: the outcome", "#target")
        page.select_option("#target", target)
        page.wait_for_selector("#values select")
        seconds["checks"] = timed(press, page, "Next: the checks", "[name=job]")[1]
        seconds["fit"] = timed(press, page, "Fit the model", "iframe")[1]
        page.close()
        server.terminate()
    for verb, *options in (("audit",), ("fit", "--force")):
        run = process([*EVORISK, verb, table, "--target", target, *options], folder)
        seconds[f"evorisk {verb}"] = run.seconds
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of the cohorts' files")
    parser.add_argument("--turns", type=int, default=3)
    arguments, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tables = {arguments.data / "nhanes_diabetes.csv": "diabetes"}
        for shape in ("small", "wide"):
            SHAPES[shape]().write_csv(path := Path(scratch, f"{shape}.csv"))
            tables[path] = "Class"
        for path, outcome in tables.items():
            turns = [turn(chromium, path, outcome, scratch) for _ in range(arguments.turns)]
            rows.append({"table": path.stem} | {n: median(t[n] for t in turns) for n in turns[0]})
    show(rows)

import multiprocessing
import signal
import subprocess
import sys
from urllib.request import urlopen

import psutil
import pytest
from playwright.sync_api import expect

import evorisk
from evorisk.app.server import running
from evorisk.app.wording import risk_beside

LONG = {"folds": "100"}


def test_a_cancel_ends_the_process_and_the_fit_can_be_started_again(app, checkups):
    app.start_fit(checkups, **LONG)
    (process,) = multiprocessing.active_children()
    app.press("Cancel")
    assert app.page.inner_text("h1") == "Cancelled"
    assert not process.is_alive()
    assert [path.name for path in app.files("runs/*/*")] == ["run.json"]
    app.press("Start again")
    assert len(multiprocessing.active_children()) == 1


def test_a_killed_fit_leaves_the_app_alive(app, checkups):
    app.start_fit(checkups, **LONG)
    multiprocessing.active_children()[0].kill()
    expect(app.page.locator("h1")).to_have_text("It stopped unexpectedly")
    app.press("Change the choices")
    assert app.page.input_value("#target") == "Class"


def test_a_fit_that_is_refused_goes_back_to_the_control(app, checkups):
    app.start_fit(checkups, folds="800")
    app.finish()
    expect(app.page.locator(".field:has(#folds) .error")).to_contain_text("800")


def test_a_reload_and_a_second_tab_start_nothing_twice(app, checkups):
    app.open(checkups)
    app.press("Next")
    app.name_outcome("Class", **LONG)
    app.press("Next")
    second = app.page.context.new_page()
    second.goto(app.page.url)
    app.press("Fit the model")
    (process,) = multiprocessing.active_children()
    app.page.reload()
    second.get_by_text("Fit the model").click()
    expect(second).to_have_url(app.page.url)
    assert multiprocessing.active_children() == [process]
    assert len(app.files("runs/*")) == 1


def test_a_stale_tab_does_not_fit_choices_that_it_has_not_shown(app, checkups):
    app.open(checkups)
    columns = app.page.url
    app.press("Next")
    app.name_outcome("Class")
    app.press("Next")
    second = app.page.context.new_page()
    second.goto(columns)
    with second.expect_navigation():
        second.get_by_label("Leave out: TG").click()
    app.press("Fit the model")
    assert "changed in another tab" in app.text
    assert app.files("runs/*") == []


def test_a_finished_run_outlives_a_restart_and_its_table(app, checkups):
    app.start_fit(checkups, folds="0", title="Screening")
    app.finish()
    app.press("evorisk")
    app.page.on("dialog", lambda dialog: dialog.accept())
    app.press("Delete exams.csv")
    assert app.files("tables/*") == []
    (model,) = app.files("runs/*/model.evorisk")
    with running(app.folder) as link, urlopen(f"{link}runs/{model.parent.name}/export/r") as answer:
        assert answer.read().decode() == evorisk.export(model, "r")
    app.press("Delete Screening")
    assert app.files("runs/*") == []


@pytest.mark.parametrize(("ending", "code"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_the_command_serves_a_folder_once_and_its_fits_end_with_it(browser, tmp_path, ending, code):
    command = [sys.executable, "-m", "evorisk", "app", "--no-browser", "--folder", tmp_path]
    page = browser.new_page()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = [server.stdout.readline() for _ in range(2)][1].strip()
            assert subprocess.check_output(command, text=True).split()[-1] == link
            page.goto(link)
            for step in ("Try the demo", "Next: the outcome", "Next: the checks", "Fit the model"):
                with page.expect_navigation():
                    page.get_by_text(step).first.click()
            children = psutil.Process(server.pid).children()
        finally:
            server.send_signal(ending)
    assert server.returncode == code
    expect(page.get_by_role("alert")).to_contain_text("The app does not answer")
    _, alive = psutil.wait_procs(children, timeout=10)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    with running(tmp_path) as link:
        page.goto(link)
        assert "It was interrupted" in page.inner_text("main")
    page.close()


@pytest.mark.parametrize(
    ("risk", "shown"), [(0.1234, "12.3%"), (0.09996, "9.996%"), (0.10002, "10.002%")]
)
def test_a_listed_risk_shows_its_side_of_the_threshold(risk, shown):
    assert risk_beside(risk, 0.1) == shown

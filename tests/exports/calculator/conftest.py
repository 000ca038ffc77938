"""One way to drive the calculator in Chromium and in Firefox, and models of a ward's tests."""

import json
import re
import shutil
import subprocess
import time
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from websockets.sync.client import connect

import evorisk

TODAY = date(2026, 6, 15)
# WebDriver's codes, which a text to be typed may hold too, and Playwright's names.
KEYS = {"\ue003": "Backspace", "\ue004": "Tab", "\ue006": "Enter", "\ue015": "ArrowDown"}
SHORT = str.maketrans({"\b": "\ue003", "\t": "\ue004", "\n": "\ue006", "\v": "\ue015"})
# With no names resolved and no probes, Firefox reaches nothing beyond this machine.
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "focusmanager.testmode": True,
}
SET_CLOCK = """([year, month, day]) => {
  Date = class extends Date {
    constructor(...parts) { super(...(parts.length ? parts : [year, month - 1, day])); }
  };
}"""
FIND = """const rowOf = (label) => [...document.querySelectorAll(".control")].find(
  (row) => row.querySelector(".label").textContent === label);"""


class Chromium:
    def __init__(self, visit):
        self._visit = visit

    def open(self, path, width, height):
        self.page = self._visit(path)
        self.page.set_viewport_size({"width": width, "height": height})

    def run(self, function, argument):
        return self.page.evaluate(function, argument)

    def type(self, text):
        for part in filter(None, re.split(f"([{''.join(KEYS)}])", text)):
            if part in KEYS:
                self.page.keyboard.press(KEYS[part])
            else:
                self.page.keyboard.type(part)


class Firefox:
    """Speaks WebDriver BiDi, for which Firefox needs no driver. Playwright needs its own build."""

    def __init__(self, socket):
        self._socket, self.faults = socket, []
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]
        events = ["log.entryAdded", "network.beforeRequestSent"]
        self._send("session.subscribe", events=events, contexts=[self._tab])

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(timeout=120)))["type"] == "event":
            event = message["params"]
            if not event.get("request", {}).get("url", "").startswith(("file:", "data:")):
                self.faults.append(event)
        assert message["type"] == "success", message
        return message["result"]

    def open(self, path, width, height):
        size = {"width": width, "height": height}
        self._send("browsingContext.setViewport", context=self._tab, viewport=size)
        address = path.as_uri()
        self._send("browsingContext.navigate", context=self._tab, url=address, wait="complete")

    def run(self, function, argument):
        script = f"JSON.stringify(({function})({json.dumps(argument)}) ?? null)"
        target = {"context": self._tab}
        done = self._send("script.evaluate", expression=script, target=target, awaitPromise=False)
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def type(self, text):
        presses = [{"type": way, "value": key} for key in text for way in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": presses}
        self._send("input.performActions", context=self._tab, actions=[keyboard])


class Calculator:
    """In a text to be typed, `\\t` is Tab, `\\n` is Enter, `\\b` is Backspace and `\\v` is Down."""

    def __init__(self, browser, path, size):
        self.browser = browser
        browser.open(path, *size)
        browser.run(SET_CLOCK, [TODAY.year, TODAY.month, TODAY.day])

    def run(self, body, argument=None):
        return self.browser.run(f"(argument) => {{ {FIND} {body} }}", argument)

    def type(self, text):
        self.browser.type(text.translate(SHORT))

    def enter(self, label, text):
        """Go to a control, as a click on it would, and type over what it holds."""
        script = """const row = rowOf(argument);
            const input = row.querySelector("input:checked") ?? row.querySelector("input");
            input.blur(); input.focus(); input.select();"""
        self.run(script, label)
        self.type(text)

    def text(self, selector):
        return self.run("return document.querySelector(argument).innerText", selector)

    def note(self, label):
        return self.run("return rowOf(argument).querySelector('.note').textContent", label)

    def within(self, label, selector):
        script = """return [...rowOf(argument[0]).querySelectorAll(argument[1])].map(
            (found) => found.textContent)"""
        return self.run(script, [label, selector])

    @property
    def answer(self):
        return self.answer_in(self.run("return {...document.getElementById('result').dataset}"))

    @staticmethod
    def answer_in(shown):
        risk, flag = shown["risk"], shown["highRisk"]
        return float(risk) if risk else None, int(flag) if flag else None, shown["status"]


@pytest.fixture(scope="session")
def firefox(program, tmp_path_factory):
    profile = tmp_path_factory.mktemp("firefox")
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in FIREFOX_SETTINGS.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [shutil.which("firefox") or program("firefox-esr"), "--headless", "--no-remote"]
    command += ["--profile", profile, "--remote-debugging-port", "0"]
    log = profile / "output.txt"
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            for _ in range(1_200):
                if found := re.search(r"listening on (ws://\S+)\n", log.read_text()):
                    break
                time.sleep(0.1)
            assert found, log.read_text()
            with connect(f"{found[1]}/session", proxy=None, open_timeout=120) as socket:
                yield Firefox(socket)
        finally:
            process.kill()


@pytest.fixture(params=["chromium", "firefox"])
def calculator(request, tmp_path):
    """Export a model and open it. In the end the page must have had no request and no fault."""
    is_firefox = request.param == "firefox"
    browser = request.getfixturevalue("firefox" if is_firefox else "visit")
    driver = browser if is_firefox else Chromium(browser)

    def open_model(model, size=(1280, 800)):
        evorisk.export(model, "html", tmp_path / "calculator.html", force=True)
        return Calculator(driver, tmp_path / "calculator.html", size)

    yield open_model
    if is_firefox:
        faults, browser.faults = browser.faults, []
        assert faults == []


@pytest.fixture(scope="session")
def ward():
    """Every column counts, so that a model of them reads them all."""
    rng, rows = np.random.default_rng(5), 3_000
    age, bmi = rng.integers(35, 85, rows), rng.normal(27, 4, rows).round(1)
    seen = [date(2020, 1, 1) + timedelta(int(day)) for day in rng.integers(0, 900, rows)]
    grades = rng.choice(5, rows, p=[0.6, 0.15, 0.1, 0.1, 0.05])
    tests = {
        "Systolic": rng.normal(135, 17, rows).round(),
        "Diastolic": rng.normal(80, 10, rows).round(),
        "BMI": bmi,
        "Creatinine (µmol/L)": rng.lognormal(4.4, 0.25, rows).round(),
        "CRP (mg/L)": rng.lognormal(0.5, 1, rows).round(1),
        "Current smoker": rng.integers(0, 2, rows),
        "Sex": rng.integers(1, 3, rows),
    }
    signals = [age, grades, *(np.log(x + 0.5) for x in tests.values())]
    hazard = np.exp(sum(0.5 * (x - x.mean()) / x.std() for x in signals) - 3.8)
    years = rng.exponential(1 / hazard)
    born = [day - timedelta(int(365.25 * old + 99)) for day, old in zip(seen, age, strict=True)]
    dates = {"Date of birth": born, "Date of examination": seen}
    dipstick = {"Urine protein": np.array(["-", "±", "+", "++", "+++"])[grades]}
    outcome = {"Kidney failure": (years < 12).astype(int), "Years": years.clip(0.01, 12).round(2)}
    return pl.DataFrame(dates | tests | dipstick | outcome)


@pytest.fixture(scope="session")
def kidney(ward):
    return evorisk.fit(
        ward,
        target="Kidney failure",
        title="Kidneys of adults on ward 7",
        where="Systolic > 70",
        time="Years",
        horizon="5y",
        cost=9,
        settings={"generations": 1},
        folds=0,
    ).model


@pytest.fixture(scope="session")
def predicted():
    """Give `predict`'s answer for a patient who is seen today."""

    def answer(model, cells):
        row = {"Date of examination": str(TODAY)} | cells
        table = pl.DataFrame([row], dict.fromkeys(row, pl.String))
        risk, flag, status = model.assess(table, trust=table.columns).row(0)[:3]
        return pytest.approx(risk, abs=1e-9), flag, status

    return answer

const PAUSE = 1200; // in milliseconds, after which a value is taken to be fully typed
const form = document.querySelector("form");
let pause,
  isPressing = false;

// `typing` is the control at which a key was just pressed, if one was.
function update(typing) {
  clearTimeout(pause);
  pause = typing === undefined ? undefined : setTimeout(update, PAUSE);
  const answer = judge(entries);
  CONTROLS.forEach((_, place) => showControl(place, answer, place === typing, update));
  showResult(answer, typing);
  showRecord(answer);
}

// A script that has failed must not leave an old result beside new values.
function setRunning(isRunning) {
  byId("stopped").hidden = isRunning;
  document.querySelector("main").hidden = !isRunning;
}

function clear() {
  for (const input of form.querySelectorAll("input:not([type=radio])")) input.value = "";
  CONTROLS.forEach((_, place) => enter(place, ""));
  update();
}

CONTROLS.forEach((control, place) =>
  (control.choices.length ? listenToChoices : listenToText)(place, update),
);

// A question appears before Tab or Enter moves on, so that its answers come next.
form.addEventListener("keydown", (event) => {
  const { key, target } = event,
    row = target.closest(".control");
  if (target.matches("input") && (key === "Enter" || key === "Tab")) {
    sharePressure(rows.indexOf(row), update);
    if (pause) update();
    const first = !event.shiftKey && row.querySelector(".answers button");
    if (key === "Tab" && !first) return;
    event.preventDefault();
    if (!first) focusAfter(row);
    else (key === "Tab" ? first : first.parentElement).focus(); // A second Enter must not answer.
  } else if (target.matches("select") && key === "Enter") {
    event.preventDefault();
    focusAfter(row);
  } else if (target.matches("select, summary") && /^[\d<>.,]$/.test(key)) {
    focusAfter(target); // This is the next value, typed by someone who did not expect a stop here.
  }
});

// A note that appeared during a click would move the page from under the pointer.
addEventListener("pointerdown", () => (isPressing = true));
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (isPressing = false));
form.addEventListener("focusout", ({ target, relatedTarget }) => {
  if (pause && !isPressing && !target.closest(".control")?.contains(relatedTarget)) update();
});

byId("clear").addEventListener("click", () => (clear(), rows.length && focusOn(0)));
for (const button of document.querySelectorAll("[data-prints]")) {
  button.addEventListener("click", () => ((document.body.dataset.prints = button.dataset.prints), print()));
}
addEventListener("beforeprint", () => update());
addEventListener("afterprint", () => delete document.body.dataset.prints);
form.addEventListener("submit", (event) => event.preventDefault());
clear();
setRunning(true);
addEventListener("error", () => setRunning(false));

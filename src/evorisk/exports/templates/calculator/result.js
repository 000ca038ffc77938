// The result, on the screen and on paper.

const NOT_LOW = "This does not mean that the risk is low.";
const GAUGE_REACH = 4; // in log odds, to each side of the threshold

const linkTo = (control) =>
  element(
    "button",
    { type: "button", className: "link", onclick: () => focusOn(CONTROLS.indexOf(control)) },
    control.label,
  );
const byImportance = (controls) => [...controls].sort((a, b) => b.importance - a.importance);

function linksTo(controls) {
  const before = (i) => (i === 0 ? "" : i === controls.length - 1 ? " and " : ", ");
  return controls.flatMap((control, i) => [before(i), linkTo(control)]);
}

// Gives the result's `state`, its two large lines, and the line that says what to do.
function verdictOf(answer, typing) {
  const faulty = CONTROLS.filter((_, place) => answer.readings[place].problem);
  if (faulty.includes(CONTROLS[typing]))
    return { state: "waiting", figure: "Waiting", next: [`for the rest of ${CONTROLS[typing].label}`] };
  if (answer.risk !== null) {
    const decision = answer.high_risk ? "High risk" : "Not high risk",
      figure = percent(answer.risk);
    if (!answer.range) return { state: answer.high_risk ? "high" : "low", figure, decision, next: [] };
    const next = [answer.blanks.length > 1 ? "Most worth finding out: " : "Still to find out: ", linkTo(answer.best)];
    return {
      state: answer.high_risk ? "high" : "provisional",
      figure,
      decision: `Provisional: ${decision.toLowerCase()}`,
      next,
    };
  }
  const lacking = byImportance(answer.blanks),
    more = lacking.length > 3 ? [`, among ${lacking.length} blanks`] : [];
  const next = faulty.length
    ? ["Check ", ...linksTo(faulty)]
    : ["Fill in ", ...linksTo(lacking.slice(0, 3)), ...more];
  if (answer.high_risk)
    return { state: "high", figure: "High risk", decision: "No figure can be given.", next };
  if (faulty.length) return { state: "refused", figure: "Cannot be worked out", decision: NOT_LOW, next };
  if (entries.every(({ text }) => !text))
    return { state: "waiting", figure: "Not worked out yet", next: ["Fill in the patient’s values."] };
  return { state: "waiting", figure: "More values are needed", decision: NOT_LOW, next };
}

function rangeSentence({ range: [low, high], blanks }) {
  const values = blanks.length > 1 ? "Their values" : "Its value";
  const decides =
    low <= THRESHOLD && THRESHOLD < high
      ? "could change the decision"
      : "would not change the decision, if in the usual range";
  return `Left blank: ${labelsOf(byImportance(blanks))}. ${values} ${decides}.`;
}

function detailsOf(answer) {
  if (answer.risk !== null) {
    const unusual = CONTROLS.filter((_, place) => answer.readings[place].caution);
    return [
      answer.range && [rangeSentence(answer)],
      unusual.length && ["See the note beside ", ...linksTo(unusual), "."],
    ].filter(Boolean);
  }
  const problems = CONTROLS.flatMap((control, place) =>
    answer.readings[place].problem
      ? [[element("b", {}, `${control.label}: `), answer.readings[place].problem]]
      : [],
  );
  if (answer.high_risk)
    return [...problems, ["That value raises the risk, which is high even at the end of its usual range."]];
  const isBeyond = answer.readings.some(
    ({ status, isImpossible }) => !isImpossible && ["outside_range", "missing_inputs"].includes(status),
  );
  return isBeyond ? [...problems, ["If that is right, judge this patient without the model."]] : problems;
}

function showGauge({ risk, range }) {
  const placeOf = (value) =>
    `${50 + 50 * Math.max(-1, Math.min(1, (logOdds(value) - logOdds(THRESHOLD)) / GAUGE_REACH))}%`;
  const [from, to] = range ?? [risk, risk];
  for (const [name, value] of Object.entries({ risk, from, to }))
    byId("gauge").style.setProperty(`--${name}`, placeOf(value));
}

function showResult(answer, typing) {
  const { state, figure, decision = "", next } = verdictOf(answer, typing),
    isScored = answer.risk !== null;
  Object.assign(byId("result").dataset, {
    state,
    risk: answer.risk ?? "",
    highRisk: answer.high_risk ?? "",
    status: answer.status,
  });
  show(byId("risk"), figure);
  show(byId("decision"), decision);
  show(byId("range"), answer.range ? `It could be ${answer.range.map(percent).join(" to ")}.` : "");
  show(byId("next"), ...next);
  show(
    byId("details"),
    ...(state === "waiting" ? [] : detailsOf(answer)).map((parts) => element("p", {}, ...parts)),
  );
  byId("threshold").textContent = thresholdWords(answer.risk ?? 0);
  byId("gauge").hidden = !isScored;
  if (isScored) showGauge(answer);
  byId("total")?.replaceChildren(
    isScored ? `Total: ${answer.score} ${answer.score === 1 ? "point" : "points"}.` : "",
  );
  const items = (answer.drivers ?? []).map(({ control, effect }) => {
    const verb = effect > 0 ? "raises" : "lowers";
    return element(
      "li",
      { className: verb },
      element("span", {}, control.label),
      element("span", {}, `${verb} the ${RATIO} ×${rounded(Math.exp(effect), 2)}`),
    );
  });
  byId("drivers").replaceChildren(...items);
  byId("why").hidden = !items.length;
}

// A printed record has each value as it was typed. An empty form prints with room to write in.
function showRecord(answer) {
  const lines = CONTROLS.flatMap((control, place) => {
    const entry = entries[place],
      reading = answer.readings[place];
    if (control.column === null && !entry.text) return [];
    const unit = reading.statesUnit ? "" : ((reading.workedOut ? reading.unit : entry.unit)?.name ?? "");
    const note =
      noteOf(control, reading, answer).text ||
      (entry.text ? "" : control.choices.map(({ label }) => label).join(", "));
    const texts = [reading.choice?.label ?? reading.workedOut ?? entry.text, unit, note];
    return [
      element("tr", {}, element("th", {}, control.label), ...texts.map((text) => element("td", {}, text))),
    ];
  });
  byId("record").replaceChildren(...lines);
  document.body.classList.toggle(
    "begun",
    entries.some(({ text }) => text),
  );
}

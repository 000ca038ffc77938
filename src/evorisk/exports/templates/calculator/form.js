// The controls: what keys and clicks do to the entries, and what is shown beside each.

const byId = (id) => document.getElementById(id);
const rows = CONTROLS.map((_, place) => byId(`control-${place}`));
const inputsOf = (place) => [...rows[place].querySelectorAll("input")];

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Content that has not changed stays, so that it keeps the focus and is not read aloud again.
function show(target, ...children) {
  if (element("div", {}, ...children).textContent !== target.textContent) target.replaceChildren(...children);
}

// An adult's age is asked for in years, even if the model counts days.
function firstUnit(control) {
  const years = control.kind === "age" && offeredUnits(control).find((unit) => isSameUnit(unit, YEARS));
  return years && convert(control.usual[0][1], control.units[0], years) > 2 ? years : control.units[0];
}

const entries = CONTROLS.map((control) => ({ text: "", unit: firstUnit(control) }));

// A new text starts afresh, but keeps its unit: a ward's laboratory has the same for every patient.
function enter(place, text, choice) {
  entries[place] = { text, choice, unit: entries[place].unit };
}

function focusOn(place) {
  rows[place].closest("details")?.setAttribute("open", "");
  const inputs = inputsOf(place),
    input = inputs.find((each) => each.checked) ?? inputs[0];
  input.focus();
  input.select();
}

// Go to the next value, past any switch and past parts that are folded away.
function focusAfter(from) {
  const isNext = (row) =>
    from.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING &&
    !row.closest("details:not([open])");
  const next = [...document.querySelectorAll(".control")].find(isNext);
  if (next) focusOn(rows.indexOf(next));
  else byId("verdict").focus();
}

// One reading of 120/80 fills both of a model's pressures.
function sharePressure(place, update) {
  const sides = ["systolic", "diastolic"].map((side) =>
    CONTROLS.filter((control) => control.measurement === side),
  );
  const both = readPressure(plainly(entries[place].text));
  if (!both || !sides.every((side) => side.length === 1) || !sides.flat().includes(CONTROLS[place])) return;
  const { unit } = entries[place];
  sides.forEach(([control], side) => {
    const twin = CONTROLS.indexOf(control);
    entries[twin] = {
      text: `${both[side]}`,
      unit: control.units.find((own) => unit && isSameUnit(own, unit)) ?? entries[twin].unit,
    };
    inputsOf(twin)[0].value = both[side];
  });
  update();
}

// Letters typed at a row of choices add up, however slowly they come, until the focus leaves it.
function listenToChoices(place, update) {
  let typed = "";
  rows[place].addEventListener("keydown", (event) => {
    if (event.ctrlKey !== event.altKey || event.metaKey || event.target.type !== "radio") return;
    if (event.key === "Backspace") typed = typed.slice(0, -1);
    else if (event.key === "Delete" || event.key === "Escape") typed = "";
    else if (event.key.length === 1 && (typed || event.key !== " ")) typed += event.key;
    else return;
    event.preventDefault();
    enter(place, typed);
    update(place);
    focusOn(place);
  });
  rows[place].addEventListener(
    "focusout",
    (event) => rows[place].contains(event.relatedTarget) || (typed = ""),
  );
  inputsOf(place).forEach((radio, order) =>
    radio.addEventListener("click", () => {
      const choice = CONTROLS[place].choices[order - 1];
      typed = "";
      enter(place, choice?.label ?? "", choice);
      update();
    }),
  );
}

function listenToText(place, update) {
  const [input] = inputsOf(place),
    units = rows[place].querySelector("select");
  input.addEventListener("input", () => (enter(place, input.value), update(place)));
  input.addEventListener("change", () => sharePressure(place, update));
  units?.addEventListener("change", () => {
    Object.assign(entries[place], { unit: offeredUnits(CONTROLS[place])[units.selectedIndex], isSure: true });
    update();
  });
}

function blankWords(control, reading, answer) {
  const source = CONTROLS[control.estimated_from],
    start = reading.isCoded ? "This value means “not measured”" : "Blank";
  if (answer.risk === null || control.column === null) return reading.isCoded ? start : "";
  if (!answer.range || !answer.blanks.includes(control)) return `${start}: not needed for this patient`;
  const taken =
    source && !answer.blanks.includes(source)
      ? `estimated from ${source.label}`
      : "a typical value stands in";
  return `${start}: ${taken}${control.blank_counts ? ", and the blank itself moves the risk" : ""}`;
}

function hintOf(control, unit) {
  if (control.choices.length)
    return /^\d+$/.test(control.choices[0].label) ? "As coded in the fitted table" : "";
  if (control.only_estimates) return `Needed only without ${labelsOf(estimatedFrom(control))}`;
  const hasOwnParts = control.parts.some((part) => CONTROLS[CONTROLS[part].part_of] === control);
  if (control.parts.length && !hasOwnParts)
    return `Or worked out from ${labelsOf(control.parts.map((part) => CONTROLS[part]))}`;
  const usual = `Usually ${rangeWords(control.usual, control, unit)}`;
  return control.kind === "age" ? "Or a date of birth, such as 29/08/1958" : usual;
}

function noteOf(control, reading, answer) {
  if (reading.problem) return { text: reading.problem, tone: reading.answers ? "asks" : "wrong" };
  if (reading.isBlank)
    return {
      text: blankWords(control, reading, answer),
      tone: (answer.range && answer.blanks.includes(control)) || reading.isCoded ? "unsure" : "",
    };
  if (reading.caution)
    return { text: [reading.echo, reading.caution].filter(Boolean).join(". "), tone: "unsure" };
  return { text: reading.echo, tone: "read" };
}

function showAnswers(place, answers, update) {
  const choose = (change) => () => {
    Object.assign(entries[place], change);
    update();
    focusOn(place);
  };
  const buttons = answers.map(({ label, change }) =>
    element("button", { type: "button", onclick: choose(change) }, label),
  );
  show(rows[place].querySelector(".answers"), ...buttons);
}

// What is wrong with a half-typed value is kept back.
function showControl(place, answer, isTyping, update) {
  const control = CONTROLS[place],
    reading = answer.readings[place],
    row = rows[place],
    inputs = inputsOf(place);
  const { text, tone } =
    isTyping && (reading.problem || reading.caution) ? {} : noteOf(control, reading, answer);
  row.dataset.tone = text ? tone : "";
  row.querySelector(".note").textContent = text || hintOf(control, entries[place].unit);
  showAnswers(place, (!isTyping && reading.answers) || [], update);
  const isInvalid = Boolean(reading.problem) && !isTyping;
  if (control.choices.length) {
    inputs[control.choices.indexOf(reading.choice) + 1].checked = true;
    row.querySelector("[role=radiogroup]").setAttribute("aria-invalid", isInvalid);
    return;
  }
  inputs[0].setAttribute("aria-invalid", isInvalid);
  inputs[0].placeholder = reading.workedOut
    ? inUnit(rounded(reading.value, 4), control, entries[place].unit)
    : "";
  row.classList.toggle("states-unit", Boolean(reading.statesUnit));
  const units = row.querySelector("select");
  if (units) units.selectedIndex = offeredUnits(control).indexOf(entries[place].unit);
}

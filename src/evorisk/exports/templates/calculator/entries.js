// Turns one entry into a reading: a cell for the model, a problem, or a question.
//
// An entry is what the user did at a control: its `text`, the `unit` on its switch, the `meaning`
// that was chosen for an ambiguous text, and whether the user `isSure` of the unit.

const EXAMPLES = {
  number: "Type a number.",
  age: "Type an age, or a date of birth such as 29/08/1958.",
  pressure: "Type two numbers, such as 120/80.",
};

const isWithin = (value, [low, high]) => low <= value && value <= high;
const offeredUnits = (control) => control.units.filter((unit) => unit.offered);

function read(control, entry) {
  const text = plainly(entry.text),
    word = text.toLowerCase();
  if (control.choices.length) return readChoice(control, entry);
  if (READING.blanks.includes(word) || READING.dashes.includes(word)) return { cell: "" };
  const isCountless = control.words.includes("TNTC") && READING.countless.includes(word);
  if (isCountless || control.words.some((known) => textOf(known) === word)) return { cell: word };
  const reading = control.kind === "pressure" ? readBoth(entry, text) : readNumber(control, entry, text);
  return reading ?? { problem: `“${text}” cannot be read. ${EXAMPLES[control.kind]}` };
}

// `Neg.` is `neg`, and `1.0` is `1`.
function keyOf(text) {
  const word = plainly(text).toLowerCase();
  return /^-?\d+(\.\d+)?$/.test(word) ? `${Number(word)}` : word.replace(/^(\p{L}+)\.$/u, "$1");
}

// A grade must be typed in full, since + is the start of ++ and of +/-. A word need only be begun.
function readChoice(control, entry) {
  const word = keyOf(entry.text),
    matching = (test) => control.choices.filter((choice) => choice.spellings.some(test));
  const spelt = control.kind === "grade" ? unflagged(word).replace(/^\((.*)\)$/, "$1") : word;
  const whole = entry.choice ? [entry.choice] : matching((spelling) => spelling === spelt);
  const begun =
    control.kind === "grade" || !/\D$/.test(word) ? [] : matching((spelling) => spelling.startsWith(word));
  const found = whole.length ? whole : begun;
  if (found.length === 1) return { cell: found[0].cell, choice: found[0] };
  const blanks = [...READING.blanks, "not known", ...(control.kind === "grade" ? READING.dashes : [])];
  if (!found.length && blanks.includes(word)) return { cell: "" };
  return {
    problem: `“${plainly(entry.text)}” ${found.length ? "could be several" : "is none"} of the choices. Choose one.`,
  };
}

function readBoth(entry, text) {
  const both = readPressure(text);
  if (!both) return null;
  const orders = [[...both].reverse().join("/"), both.join("/")];
  if (both[0] >= both[1]) return { cell: orders[1] };
  const cell = orders[entry.meaning];
  return cell
    ? { cell, echo: `Read as ${cell}` }
    : whichMeaning("The higher pressure comes first. Which is meant?", orders);
}

function readNumber(control, entry, text) {
  const ages = control.kind === "age" && readBirth(text, control);
  if (ages) return readAge(control, entry, ages);
  const side = ["systolic", "diastolic"].indexOf(control.measurement),
    both = side >= 0 && readPressure(text);
  const inches = control.measurement === "height" && inchesOf(text);
  const result = readResult(both ? `${both[side]}` : inches ? `${inches} in` : text);
  if (!result) return null;

  const stated = result.unit ? unitNamed(result.unit, control) : undefined;
  if (result.unit && !stated && control.units.length) {
    const names = offeredUnits(control)
      .map((unit) => unit.name)
      .filter(Boolean);
    return {
      problem: `“${text}” cannot be read. Type a number${names.length ? ` in ${joined(names, "or")}` : ", with no unit"}.`,
    };
  }
  const meaning = result.meanings.length > 1 ? result.meanings[entry.meaning] : result.meanings[0];
  if (!meaning)
    return whichMeaning(
      `Is the comma in ${text} a decimal mark?`,
      result.meanings.map(({ words }, i) => `${i ? "No" : "Yes"}: ${words}`),
    );
  if (result.unit && !stated && !entry.isSure) {
    const problem = `The model does not record its unit. It usually sees ${rangeWords(control.usual, control)}. Is that in ${result.unit}?`;
    return { problem, answers: [{ label: `Yes, use ${meaning.words}`, change: { isSure: true } }] };
  }
  const unit = stated ?? entry.unit;
  if (control.kind === "age" && isSameUnit(unit, YEARS) && meaning.value >= 1000) return null; // A year of birth leaves two ages.
  const reading = measured(control, meaning, unit, Boolean(stated || entry.isSure), unflagged(text) !== text);
  const echo = Number(text) === meaning.value ? "" : `Read as ${withUnit(meaning.words, unit)}`;
  return { ...reading, statesUnit: Boolean(stated), echo: reading.echo ?? echo };
}

function readAge(control, entry, ages) {
  if (!ages.length) return { problem: "There is no such date of birth." };
  const age = ages.length > 1 ? ages[entry.meaning] : ages[0];
  if (!age)
    return whichMeaning(
      "Which date is this?",
      ages.map(({ words }) => words),
    );
  const echo = `${age.words && `Born ${age.words}: `}${age.years} years old today`;
  return { ...measured(control, age, control.units[0], true, false), statesUnit: true, echo };
}

function whichMeaning(problem, labels) {
  return { problem, answers: labels.map((label, meaning) => ({ label, change: { meaning } })) };
}

// Convert to the model's unit, to six digits as `predict` does.
function measured(control, { value: typed, words }, unit, isSure, isFlagged) {
  const own = control.units[0],
    isOther = Boolean(unit) && !isSameUnit(unit, own);
  const value = isOther ? rounded(convert(typed, unit, own), 6) : typed;
  const isStated = control.checks_unit && (isOther || isSure);
  const cell = `${value}${isStated ? ` ${own.name}` : ""}${isFlagged ? " *" : ""}`;
  const isMixed = control.mixed && !isStated && control.mixed.low < value && value < control.mixed.high;
  let echo;
  if (isOther) echo = `${withUnit(words, unit)} is ${withUnit(rounded(value, 4), own)}`;
  if (isMixed) echo = `Read as ${words} ${control.mixed.unit}, as in the fitted table`;
  return { cell, value, typed, words, unit, isSure, isOther, echo };
}

// The units in which a typed number lies in a range, apart from the one on the switch.
function otherUnits(control, { typed, unit }, range) {
  const fits = (other) => isWithin(convert(typed, other, control.units[0]), range);
  return offeredUnits(control).filter((other) => other !== unit && fits(other));
}

function whichUnit(reading, others) {
  const answers = [...others, reading.unit].map((unit) => ({
    label: withUnit(reading.words, unit),
    change: { unit, isSure: true },
  }));
  return {
    problem: `${withUnit(reading.words, reading.unit)} is unusual. Which is meant?`,
    answers,
    status: "check_unit",
  };
}

// The model questions a unit itself only for its own columns, and with the switch on its own unit.
function doubtOf(control, reading) {
  const isUnchecked = reading.isOther || control.column === null;
  if (
    !isUnchecked ||
    reading.typed === undefined ||
    reading.isSure ||
    isWithin(reading.value, control.usual[0])
  )
    return null;
  const others = otherUnits(control, reading, control.usual[0]);
  return others.length ? whichUnit(reading, others) : null;
}

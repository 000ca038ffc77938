// Reads a typed number as `predict` reads a cell. Where the text can mean two things, it gives both.

const FLAGS = new RegExp(READING.flags, "gi");
const DIGITS = String.raw`(?:\d(?:[\d.,]|[ '’](?=\d{3}(?!\d)))*|[.,]\d+)(?:e[-+]?\d+)?`;
const RESULT = new RegExp(
  String.raw`^(?<limit><=|>=|[<>≤≥=])? ?(?<sign>[-+])?(?<first>${DIGITS})` +
    String.raw`(?: ?(?:[-–~]|to) ?(?<last>${DIGITS})|(?<orMore> ?\+))? ?(?<unit>.*)$`,
  "i",
);
const UNIT_START = /^\(?(?:[x×*] ?10|10[\^*e\d]|\/(?!\d)|[%‰°"]|\p{L})/iu;
const SLIP = /^(?:o+|[il]+(?=\d))(?!\p{L})/iu; // A letter for a digit, as in 3o or 1l5, starts no unit.
const PRESSURE = /^(\d{2,3}(?:[.,]\d+)?) ?\/ ?(\d{1,3}(?:[.,]\d+)?)(?: ?mm ?hg)?$/i;
const FEET = /^(\d) ?(?:['’′]|ft|feet) ?(\d{1,2}(?:\.\d+)?) ?(?:["”]|′′|''|in|inch|inches)?$/i;
const MOLAR = { mM: "mmol/l", μM: "umol/l", uM: "umol/l" };
const LEAST = 1e-99;

// Every script has its ten digits in a row.
function digitOf(letter) {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(letter.codePointAt(0) - before - 1))) before++;
  return before % 10;
}

const plainly = (text) =>
  normalised(text)
    .replace(/\p{Nd}/gu, digitOf)
    .replace(/[。٫]/g, ".");
const unflagged = (text) => text.replace(FLAGS, "").trim();

// Try the point as the decimal mark, and then the comma. Only `1,234` is left with two values.
function valuesOf(digits) {
  const values = [];
  for (const [mark, group] of [".,", ",."]) {
    const whole = String.raw`(\d*|[1-9]\d{0,2}([${group} '’]\d{3})+)`;
    if (!new RegExp(String.raw`^${whole}([${mark}]\d*)?(e[-+]?\d+)?$`, "i").test(digits)) continue;
    values.push(Number(digits.replace(new RegExp(`[${group} '’]`, "g"), "").replace(",", ".")));
    if (!digits.includes(",")) break;
  }
  return [...new Set(values)].filter(Number.isFinite).sort((a, b) => a - b);
}

// The nearest number on one side, so that `<0.5` is below a cut at 0.5.
function justBeyond(value, side) {
  if (value === 0) return side * LEAST;
  const number = new Float64Array([value]);
  new BigInt64Array(number.buffer)[0] += BigInt(side * Math.sign(value));
  return number[0];
}

// Gives the values that the text may mean, each with its words, and whatever follows the number.
function readResult(text) {
  const { limit, sign, first, last, orMore, unit } = RESULT.exec(unflagged(text))?.groups ?? {};
  if (!first || (unit && !UNIT_START.test(unit)) || SLIP.test(unit)) return null;
  let values = valuesOf(first).map((value) => (sign === "-" ? -value : value));
  if ((last || orMore) && (limit || sign)) return null;
  if (orMore && values[0] < 5) return null; // This is a grade.
  if (last) {
    const highs = valuesOf(last);
    if (values.length !== 1 || highs.length !== 1 || values[0] > highs[0]) return null;
    values = [(values[0] + highs[0]) / 2];
  }
  const side = { "<": -1, ">": 1 }[limit],
    prefix = { "<": "just under ", ">": "just over " }[limit] ?? "";
  const meanings = values.map((value) => ({
    value: side ? justBeyond(value, side) : value,
    words: prefix + rounded(value, 12),
  }));
  return meanings.length ? { meanings, unit: unit.replace(/^\((.*)\)$/, "$1") } : null;
}

function readPressure(text) {
  return PRESSURE.exec(unflagged(text))
    ?.slice(1)
    .map((part) => Number(part.replace(",", ".")));
}

function inchesOf(text) {
  const [, feet, inches] = FEET.exec(text) ?? [];
  return inches < 12 ? 12 * feet + Number(inches) : null;
}

function lettersOf(unit) {
  const text = textOf(MOLAR[unit] ?? unit)
    .replaceAll(" ", "")
    .replace(/^[x×*]?10[\^*e]?/, "10");
  return text
    .replaceAll("μ", "u")
    .replace("mm3", "ul")
    .replace(/[^\p{L}\d%]/gu, "")
    .replace(/^[mu]mol$/, "$&l");
}

function unitNamed(text, control) {
  const letters = lettersOf(text),
    forms = letters.length > 2 ? [letters, letters.replace(/s$/, "")] : [letters];
  return control.units.find((unit) =>
    unit.spellings.some((spelling) => letters && forms.includes(lettersOf(spelling))),
  );
}

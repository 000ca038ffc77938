// Numbers, risks and lists in words.

const rounded = (value, digits) => Number(value.toPrecision(digits));
const convert = (value, from, to) => (value * from.factor + from.offset - to.offset) / to.factor;
const isSameUnit = (a, b) => a.factor === b.factor && a.offset === b.offset;
const withUnit = (text, unit) => (unit?.name ? `${text} ${unit.name}` : `${text}`);

function joined(words, last = "and") {
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} ${last} ${words.at(-1)}` : words.join("");
}

// One of the model's own figures, in the unit that the user works in.
function inUnit(value, control, unit) {
  return !unit || isSameUnit(control.units[0], unit)
    ? value
    : rounded(convert(value, control.units[0], unit), 3);
}

function rangeWords(ranges, control, unit) {
  const ends = [0, 1].map((end) => ranges.map((range) => inUnit(range[end], control, unit)).join("/"));
  return withUnit(ends.join(" to "), unit);
}

const MOST_DECIMALS = 4;
const fixed = (risk, decimals) => (100 * risk).toFixed(decimals);

// As many decimals as it takes to tell a risk from the threshold.
function decimalsFor(risk) {
  let decimals = 1;
  while (decimals < MOST_DECIMALS && fixed(risk, decimals) === fixed(THRESHOLD, decimals)) decimals++;
  return decimals;
}

function thresholdWords(risk = 0) {
  const decimals = Math.max(decimalsFor(risk), decimalsFor(0) + (THRESHOLD < 0.01));
  return `${Number(fixed(THRESHOLD, decimals))}%`;
}

function percent(risk) {
  if (risk === THRESHOLD) return thresholdWords(risk);
  if (risk < 0.001 && THRESHOLD >= 0.001) return "under 0.1%";
  if (risk > 0.999 && THRESHOLD <= 0.999) return "over 99.9%";
  const decimals = decimalsFor(risk),
    text = fixed(risk, decimals);
  if (text !== fixed(THRESHOLD, decimals)) return `${text}%`;
  return `just ${risk > THRESHOLD ? "over" : "under"} ${thresholdWords(risk)}`;
}

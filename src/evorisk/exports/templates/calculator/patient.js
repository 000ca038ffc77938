// Judges all the entries together. Nothing here touches the page.

const UNREAD = "unread";
const FIRST_UNIT = { factor: 1, offset: 0 };
const MOST_DISAGREEMENT = 0.05;

const labelsOf = (controls) => joined(controls.map((control) => control.label));
const estimatedFrom = (source) => CONTROLS.filter((control) => CONTROLS[control.estimated_from] === source);

// A blank index is worked out from its parts, and a typed one is held against them.
function withIndex(place, readings) {
  const control = CONTROLS[place],
    reading = readings[place],
    parts = control.parts.map((part) => CONTROLS[part]);
  if (control.parts.some((part) => readings[part].problem || !(readings[part].value > 0))) return reading;
  const values = control.parts.map((part) =>
    convert(readings[part].value, CONTROLS[part].units[0], FIRST_UNIT),
  );
  const value = rounded(convert(INDICES[place](values), FIRST_UNIT, control.units[0]), 6);
  const words = withUnit(rounded(value, 4), control.units[0]),
    from = labelsOf(parts);
  if (reading.cell === "") {
    const worked = measured(control, { value, words }, control.units[0], true, false);
    return { ...worked, workedOut: `${rounded(value, 4)}`, echo: `Worked out from ${from}` };
  }
  const differs = Math.abs(reading.value - value) > MOST_DISAGREEMENT * Math.abs(value);
  return differs ? { ...reading, caution: `${from} give ${words}. Check all of them.` } : reading;
}

// Add what is wrong with a value, or unusual about it. A part of an index has no `flags`.
function checked(control, reading, flags, shown) {
  if (reading.problem) return reading;
  if (flags?.blank || reading.cell === "")
    return { isBlank: true, isCoded: Boolean(reading.cell), choice: reading.choice };
  const unit = reading.unit ?? shown,
    usual = rangeWords(control.usual, control, unit);
  if (flags?.unknown)
    return { ...reading, problem: "The model was not fitted on such patients.", status: "missing_inputs" };
  if (flags?.unreadable)
    return { ...reading, problem: `This cannot be read. ${EXAMPLES[control.kind] ?? ""}` };
  if (flags?.doubtful)
    return { ...reading, ...whichUnit(reading, otherUnits(control, reading, control.accepted[0])) };
  if (flags ? flags.outside : !isWithin(reading.value, control.accepted[0])) {
    const known = control.choices.length ? "" : ` (${rangeWords(control.accepted, control, unit)})`;
    const isImpossible =
      control.possible && reading.value !== undefined && !isWithin(reading.value, control.possible);
    let problem = `This is beyond what the model knows${known}. Check it.`;
    if (isImpossible || !flags) problem = `No one has this value${flags ? "" : known}. Check it.`;
    return { ...reading, problem, isImpossible, status: "outside_range" };
  }
  if (!flags)
    return isWithin(reading.value, control.usual[0])
      ? reading
      : { ...reading, caution: `Unusual: most are ${usual}.` };
  if (!(flags.low || flags.high)) return reading;
  const end = withUnit(inUnit(control.usual[0][flags.high ? 1 : 0], control, unit), unit);
  const taken =
    { pressure: `the nearest within ${usual}`, grade: "the nearest grade that it knows" }[control.kind] ??
    end;
  return { ...reading, caution: `Unusually ${flags.high ? "high" : "low"}: the model takes it as ${taken}.` };
}

function judge(entries) {
  let readings = CONTROLS.map((control, place) => {
    const reading = read(control, entries[place]);
    return { ...reading, ...doubtOf(control, reading) };
  });
  readings = readings.map((reading, place) =>
    CONTROLS[place].column === null ? checked(CONTROLS[place], reading) : reading,
  );
  readings = readings.map((reading, place) => (place in INDICES ? withIndex(place, readings) : reading));
  const unsettled = readings.find((reading) => reading.problem);

  const own = CONTROLS.filter((control) => control.column !== null);
  const cellOf = ({ problem, cell }, control) => (!problem ? cell : control.kind === "choice" ? "" : UNREAD);
  const cells = own.reduce(
    (so, control, place) => withResult(so, control, cellOf(readings[place], control)),
    Array(CELL_COUNT).fill(""),
  );
  const found = assess(cells);
  own.forEach(
    (control, place) =>
      (readings[place] = checked(control, readings[place], found.flags[control.cell], entries[place].unit)),
  );

  const isNeeded = (control) =>
    !control.only_estimates ||
    estimatedFrom(control).some((other) => readings[CONTROLS.indexOf(other)].isBlank);
  const answer = {
    ...found,
    readings,
    blanks: own.filter((control, place) => readings[place].isBlank && isNeeded(control)),
  };
  if (unsettled)
    return {
      ...answer,
      risk: null,
      high_risk: found.risk === null ? found.high_risk : null,
      status: unsettled.status ?? "unreadable",
    };
  if (found.risk === null) return answer;
  const [low, high] = riskRange(cells, answer.blanks, found.risk),
    isProvisional = high - low > 1e-9;
  return {
    ...answer,
    drivers: driversOf(
      cells,
      own.filter((_, place) => !readings[place].isBlank),
    ),
    range: isProvisional ? [low, high] : null,
    best: isProvisional ? mostWorthDoing(cells, answer.blanks, found.risk) : null,
  };
}

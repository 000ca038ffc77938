// Tries other results in a patient's cells: for the blanks, and for what drives the risk.

const logOdds = (risk) => Math.log(Math.max(risk, 1e-15) / Math.max(1 - risk, 1e-15));
const FAR_YEAR = 3000;

// The model reads an age from two dates, so it is given two that are that far apart.
function withResult(cells, control, result) {
  const changed = [...cells],
    age = control.visit === null ? NaN : parseFloat(result);
  changed[control.cell] = Number.isNaN(age) ? result : `${FAR_YEAR - Math.floor(Math.min(age, 999))}-01-01`;
  if (control.visit !== null) changed[control.visit] = `${FAR_YEAR}-01-01`;
  return changed;
}

const riskWith = (cells, control, result) => assess(withResult(cells, control, result)).estimate;

// Each risk that a blank's result could give, with the share of people who have that result.
const outcomesOf = (cells, control) =>
  control.results.map(([result, share]) => ({ result, share, risk: riskWith(cells, control, result) }));

// Change one blank at a time while the risk moves to one side, which is 1 or -1.
function furthestRisk(cells, blanks, side) {
  let furthest = assess(cells).estimate,
    before;
  do {
    before = furthest;
    for (const control of blanks) {
      for (const { result, risk } of outcomesOf(cells, control)) {
        if (side * (risk - furthest) > 1e-12) [furthest, cells] = [risk, withResult(cells, control, result)];
      }
    }
  } while (furthest !== before && blanks.length > 1);
  return furthest;
}

// A rule moves the risk only when two blanks change together. So the search starts from enough
// corners that each pair of blanks is at each pair of ends in one of them.
function riskRange(cells, blanks, risk) {
  const corners = [() => 0, () => 1];
  for (let bit = 1; bit < blanks.length; bit *= 2)
    corners.push(
      (i) => i & bit,
      (i) => ~i & bit,
    );
  const starts = corners.map((isHigh) =>
    blanks.reduce(
      (start, control, i) => withResult(start, control, control.results.at(isHigh(i) ? -1 : 0)[0]),
      cells,
    ),
  );
  const [lows, highs] = [-1, 1].map((side) => starts.map((start) => furthestRisk(start, blanks, side)));
  return [Math.min(risk, ...lows), Math.max(risk, ...highs)];
}

// A test is worth the cost of the wrong decisions that it would put right, which is how far past
// the threshold it takes the risk. Where none can do that alone, it is the one that moves it most.
function mostWorthDoing(cells, blanks, risk) {
  const worths = blanks.map((control) => {
    const outcomes = outcomesOf(cells, control),
      mean = (of) => outcomes.reduce((sum, o) => sum + o.share * of(o.risk), 0);
    const saving = mean((other) =>
      other > THRESHOLD === risk > THRESHOLD ? 0 : Math.abs(other - THRESHOLD) + 1e-9,
    );
    return { control, saving, movement: mean((other) => Math.abs(other - risk)) };
  });
  return worths.sort((a, b) => b.saving - a.saving || b.movement - a.movement)[0].control;
}

// A log hazard is the score itself, since its risk is soon too near 1 to give it back.
function logScale(cells) {
  const { score, estimate } = assess(cells);
  return RATIO === "hazard" ? score : logOdds(estimate);
}

// What each given value adds to the log odds or the log hazard, against its usual value.
function driversOf(cells, given) {
  const effects = given.map((control) => ({
    control,
    effect: logScale(cells) - logScale(withResult(cells, control, control.usual_result)),
  }));
  const telling = effects.filter(({ effect }) => Math.abs(effect) >= LEAST_EFFECT);
  return telling.sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect)).slice(0, 5);
}

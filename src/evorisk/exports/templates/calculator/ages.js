// Reads a date of birth, and gives the age today.

const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
const DATES = READING.dates.map((pattern) => new RegExp(`^(?:${pattern})$`));
const EITHER_ORDER = [/^(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d{2})$/, /^(\d\d)(\d\d)((?:19|20)\d\d)$/];
const TIME_OF_DAY = /[ t_,]+\d{1,2}:\d{2}.*$/;
const YEARS = { name: "years", factor: 1, offset: 0 };
const DAY = 86_400_000;

// Each year, month and day that the text may mean, whether or not there is such a day.
function datesOf(text) {
  const either = EITHER_ORDER.map((pattern) => pattern.exec(text)).filter(Boolean);
  const named = DATES.map((pattern) => pattern.exec(text)?.groups).filter(Boolean);
  const monthOf = (month) =>
    Number(month) || MONTHS.findIndex((name) => name.toLowerCase().startsWith(month)) + 1;
  return [
    ...either.flatMap(([, first, second, year]) => [
      [year, second, first],
      [year, first, second],
    ]),
    ...named.map(({ y, m, d = 15 }) => [y, monthOf(m), d]),
  ].map((parts) => parts.map(Number));
}

// A year of two digits is the last such year. Gives nothing for a day that never was, or is to come.
function birthOf([year, month, day], now) {
  const today = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate());
  if (year < 100) year += Date.UTC(2000 + year, month - 1, day) > today ? 1900 : 2000;
  const born = new Date(Date.UTC(year, month - 1, day));
  if (born.getUTCMonth() !== month - 1 || born.getUTCDate() !== day || born > today) return null;
  const isEarly = 100 * (now.getMonth() + 1) + now.getDate() < 100 * month + day;
  return {
    years: now.getFullYear() - year - isEarly,
    days: (today - born) / DAY,
    words: `${day} ${MONTHS[month - 1]} ${year}`,
  };
}

// Gives the ages that the text may mean, in the model's unit, or null if it is not like a date.
function readBirth(text, control) {
  const dates = datesOf(text.toLowerCase().replace(TIME_OF_DAY, "")),
    own = control.units[0];
  if (!dates.length) return null;
  const births = dates.map((date) => birthOf(date, new Date())).filter(Boolean);
  const ages = births.map(({ years, days, words }) => ({
    value: isSameUnit(own, YEARS) ? years : Math.floor(convert(days / 365.25, YEARS, own) + 0.01),
    words,
    years,
  }));
  if (!ages.every(({ value }) => value === ages[0].value)) return ages;
  // Where the order of the day and the month cannot change the age, there is nothing to ask.
  return ages
    .slice(0, 1)
    .map((age) => (ages.every(({ words }) => words === age.words) ? age : { ...age, words: "" }));
}

const FIELDS = [
  { name: "minute", min: 0, max: 59 },
  { name: "hour", min: 0, max: 23 },
  { name: "day", min: 1, max: 31 },
  { name: "month", min: 1, max: 12 },
  { name: "weekday", min: 0, max: 6 },
];

const TERM = /^(?:(?<single>\d+)|(?:\*|(?<from>\d+)-(?<to>\d+))(?:\/(?<step>\d+))?)$/;

/** Returns the error messages for a five-field cron `expression`. Leading zeros are left for the Host to validate. */
export function validateCronExpression(expression: string): string[] {
  const fields = expression.split(" ");
  if (fields.length !== FIELDS.length || fields.includes("")) {
    return ["must be five fields separated by single spaces: minute, hour, day, month and weekday"];
  }
  return FIELDS.filter(
    ({ min, max }, index) => !fields[index]?.split(",").every((term) => isValidTerm(term, min, max)),
  ).map(
    ({ name, min, max }) =>
      `must specify the ${name} as a comma-separated list of *, n, a-b, */step or a-b/step, ` +
      `with numbers from ${min} to ${max}, ascending ranges and steps from 1 to ${max - min + 1}`,
  );
}

function isValidTerm(term: string, min: number, max: number): boolean {
  const parts = TERM.exec(term)?.groups;
  if (parts === undefined) return false;
  const from = Number(parts.single ?? parts.from ?? min);
  const to = Number(parts.single ?? parts.to ?? max);
  const step = Number(parts.step ?? 1);
  return min <= from && from <= to && to <= max && step >= 1 && step <= max - min + 1;
}

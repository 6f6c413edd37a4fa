// Attribute checks that several types share. Each returns an error message, or undefined if the value is valid.
import { INTERFACE_SPACE, BARE_HTTPS_URL, IDENTIFIER } from "../schemas/grammar";

type StringCheck = (text: string) => string | undefined;

export function createPatternCheck(pattern: RegExp, expected: string): StringCheck {
  return (text) => {
    if (pattern.test(text)) return undefined;
    return `Expected ${expected}.${pattern.test(text.trim()) ? " Remove the leading or trailing whitespace with trimspace()." : ""}`;
  };
}

export const checkIdentifier = createPatternCheck(
  IDENTIFIER,
  '1 to 128 letters, digits, ".", "_" or "-", starting with a letter or digit',
);
/** This is the widest grammar: that of the Interface routes, which also fits a Principal's id. Host API v2 allows less. */
export const checkSpace = createPatternCheck(
  INTERFACE_SPACE,
  'up to 255 characters with no "/" and no leading or trailing whitespace',
);
export const checkFormUrl = createPatternCheck(
  BARE_HTTPS_URL,
  "a Form's exact URL: https://, in ASCII, without userinfo, query or fragment",
);

const MILLISECONDS_PER_UNIT = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000 };
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|s|m|h)/g;

/** Parses a Terraform duration, such as "90s" or "1h30m", to milliseconds. Returns NaN if `text` is invalid. */
export function parseDurationMs(text: string): number {
  if (text.replace(DURATION_PART, "") !== "") return NaN;
  return [...text.matchAll(DURATION_PART)].reduce(
    (sum, [, count, unit]) => sum + Number(count) * MILLISECONDS_PER_UNIT[unit as keyof typeof MILLISECONDS_PER_UNIT],
    0,
  );
}

export const checkDuration: StringCheck = (text) =>
  parseDurationMs(text) > 0 ? undefined : 'Expected a positive duration with units, such as "45s", "20m" or "1h30m".';

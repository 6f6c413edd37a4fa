import type { Violation } from "./violation";

/** `pointer` is a JSON Pointer into `file`. `message` states the problem and how to fix it. */
export interface DefinitionViolation extends Violation {
  file: string;
}

const MAX_LISTED_VIOLATIONS = 5;

export class FormDefinitionError extends Error {
  override readonly name = "FormDefinitionError";

  constructor(readonly violations: DefinitionViolation[]) {
    const lines = violations
      .slice(0, MAX_LISTED_VIOLATIONS)
      .map(({ file, pointer, message }) => `${file}${pointer && `: ${pointer}`} ${message}.`);
    super(
      [
        ...lines,
        ...(violations.length > MAX_LISTED_VIOLATIONS
          ? [`And ${violations.length - MAX_LISTED_VIOLATIONS} more.`]
          : []),
      ].join("\n"),
    );
  }
}

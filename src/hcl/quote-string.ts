/** Returns `text` as a quoted HCL string, with template sequences and invisible control characters escaped. */
export function quoteHclString(text: string): string {
  const escaped = text
    .toWellFormed()
    .replace(/["\\]/g, "\\$&")
    .replace(
      /[\p{Cc}\p{Bidi_Control}\u2028\u2029\ufeff]/gu,
      (control) => SHORT_ESCAPES[control] ?? formatUnicodeEscape(control),
    )
    // HCL cannot parse a literal "$" directly before "$${", so a run of markers is written as Unicode escapes.
    .replace(/(\$+|%+)\{/g, (_, templateMarkers: string) =>
      templateMarkers.length === 1
        ? `${templateMarkers}${templateMarkers}{`
        : `${formatUnicodeEscape(templateMarkers).repeat(templateMarkers.length)}{`,
    );
  return `"${escaped}"`;
}

const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function formatUnicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

// Helpers that format Markdown text.

/** A text fragment. `joinText` omits one that is false, undefined or empty. */
export type OptionalText = string | false | undefined;

export function joinText(...parts: OptionalText[]): string {
  return parts.filter(Boolean).join(" ");
}

export function formatInlineCode(text: string): string {
  return `\`${text}\``;
}

export function formatList(items: string[], conjunction: "and" | "or" = "and"): string {
  return new Intl.ListFormat("en-GB", { type: conjunction === "or" ? "disjunction" : "conjunction" }).format(items);
}

type Replacement = string | ((match: string, ...groups: string[]) => string);

/**
 * Replaces every match of `pattern`, which is literal text or a global regular expression. A string `replacement` is
 * inserted literally. Throws if nothing matches, so that a change in a library's output cannot disable a patch.
 */
export function patchText(text: string, pattern: string | RegExp, replacement: Replacement): string {
  let matchCount = 0;
  const patchedText = text.replaceAll(pattern, (match: string, ...groups: string[]) => {
    matchCount++;
    return typeof replacement === "string" ? replacement : replacement(match, ...groups);
  });
  if (matchCount === 0) throw new Error(`The text patch for ${String(pattern)} matched nothing.`);
  return patchedText;
}

export type TextPatch = [pattern: string | RegExp, replacement: Replacement];

/** Applies `patches` in order. Throws if one of them matches nothing. */
export function applyPatches(text: string, patches: TextPatch[]): string {
  return patches.reduce((patchedText, patch) => patchText(patchedText, ...patch), text);
}

/**
 * Compares paths in the numeric order that migration tools use: 2_x before 10_x, and V1__x before V1.1__x.
 * The comparison is independent of the locale, so the order is the same on every machine.
 */
export function comparePaths(left: string, right: string): number {
  return compareText(toSortKey(left), toSortKey(right)) || compareText(left, right);
}

function toSortKey(path: string): string {
  return path
    .toLowerCase()
    .replace(/\.sql$/, "")
    .replace(/\d+/g, (digits) => digits.padStart(32, "0"))
    .replace(/[/_]/g, " ");
}

function compareText(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}

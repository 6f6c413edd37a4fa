import { formatPointer, parsePointer } from "../json/pointer";

/** The JSON Pointers of a spec's values that are unknown at plan time. The spec has a `null` placeholder at each. */
export class UnknownPointers {
  private readonly pointers: Set<string>;
  private readonly ancestorPointers = new Set<string>();

  constructor(pointers: readonly string[] = []) {
    this.pointers = new Set(pointers);
    for (const segments of pointers.map(parsePointer)) {
      segments.forEach((_, length) => this.ancestorPointers.add(formatPointer(segments.slice(0, length))));
    }
  }

  has(pointer: string): boolean {
    return this.pointers.has(pointer);
  }

  /** Returns whether the value at `pointer` is unknown or contains an unknown value. */
  hasAtOrBelow(pointer: string): boolean {
    return this.pointers.has(pointer) || this.ancestorPointers.has(pointer);
  }
}

// An update replaces the entire spec, but state cannot represent every remote spec: strings that are not in NFC, keys
// that collide in NFC, null in a typed attribute, or properties that the type lacks. The planned changes are therefore
// merged into the remote spec, and each value that the plan shows as unchanged is sent back byte for byte.
import { normalizeForState } from "../../src/plugin-protocol";
import {
  formatPointer,
  isJsonNumber,
  isJsonObject,
  isJsonEqual,
  getOwnProperty,
  type Json,
  type JsonObject,
} from "../../src/json";

export interface MergeInput<T extends Json | undefined = JsonObject> {
  /** The value in the plan. */
  planned: T;
  /** The value in state. */
  prior: T;
  /** The value on the Host. */
  remote: T;
  /** `prior` with defaults. Undefined without a definition; remote-only properties then count as Host defaults. */
  priorWithDefaults: T | undefined;
}

type ValueMergeInput = MergeInput<Json | undefined> & { planned: Json };

/** `ambiguousPointers` lists each changed key that matches several remote keys after NFC normalization. */
export function mergeSpec(specs: MergeInput): { spec: JsonObject; ambiguousPointers: string[] } {
  const ambiguousPointers: string[] = [];
  const keepsRemoteOnlyProperties = specs.priorWithDefaults !== undefined;

  const mergeValues = (input: ValueMergeInput, pointer: string): Json => {
    const { planned, prior, remote } = input;
    if (prior === undefined || remote === undefined) return planned;
    if ([planned, prior, remote].every(Array.isArray)) return mergeArrays(input as MergeInput<Json[]>, pointer);
    if ([planned, prior, remote].every(isJsonObject)) return mergeObjects(input as MergeInput, pointer);
    return isEqualInState(planned, prior) && matchesStateValue(remote, prior) ? remote : planned;
  };

  const mergeObjects = ({ planned, prior, remote, priorWithDefaults }: MergeInput, pointer: string): JsonObject => {
    const remoteKeysByNfc = Map.groupBy(Object.keys(remote), (key) => key.normalize());
    const keys = new Set([...Object.keys(planned), ...remoteKeysByNfc.keys()]);

    const entries = [...keys].flatMap((key): [string, Json][] => {
      const [plannedValue, priorValue, defaultedValue] = [planned, prior, priorWithDefaults ?? {}].map((object) =>
        getOwnProperty(object, key),
      );
      const remoteEntries = (remoteKeysByNfc.get(key) ?? []).map((originalKey): [string, Json] => [
        originalKey,
        getOwnProperty(remote, originalKey) ?? null,
      ]);
      const [remoteKey = key, remoteValue] = remoteEntries[0] ?? [];
      if (plannedValue === undefined && priorValue === undefined)
        return keepsRemoteOnlyProperties && (remoteValue === null || !isJsonEqual(remoteValue, defaultedValue))
          ? remoteEntries
          : [];
      const childPointer = pointer + formatPointer([key]);
      if (remoteEntries.length > 1 && isEqualInState(plannedValue, priorValue)) return remoteEntries;
      if (remoteEntries.length > 1) ambiguousPointers.push(childPointer);
      return plannedValue === undefined
        ? []
        : [
            [
              remoteKey,
              mergeValues(
                { planned: plannedValue, prior: priorValue, remote: remoteValue, priorWithDefaults: defaultedValue },
                childPointer,
              ),
            ],
          ];
    });
    return Object.fromEntries(entries);
  };

  /** An item that only moved keeps its remote bytes. Any other is merged with the prior item at the same index. */
  const mergeArrays = ({ planned, prior, remote, priorWithDefaults }: MergeInput<Json[]>, pointer: string): Json[] => {
    const remoteIndexes = matchIndexes(prior, remote, (item, remoteItem) => matchesStateValue(remoteItem, item));
    const priorIndexes = matchIndexes(planned, prior, isEqualInState);
    const matchedPriorIndexes = new Set(priorIndexes);
    return planned.map((item, index) => {
      const priorIndex = priorIndexes[index] ?? (matchedPriorIndexes.has(index) ? -1 : index);
      const input = {
        planned: item,
        prior: prior[priorIndex],
        remote: remote[remoteIndexes[priorIndex] ?? -1],
        priorWithDefaults: priorWithDefaults?.[priorIndex],
      };
      return mergeValues(input, `${pointer}/${index}`);
    });
  };

  return { spec: isJsonEqual(specs.remote, specs.prior) ? specs.planned : mergeObjects(specs, ""), ambiguousPointers };
}

/** Returns the index of a match in `candidates` for each item, preferring the same index. No index is used twice. */
function matchIndexes(
  items: Json[],
  candidates: Json[],
  isMatch: (item: Json, candidate: Json) => boolean,
): (number | undefined)[] {
  const sameIndexMatches = items.map((item, index) =>
    index < candidates.length && isMatch(item, candidates[index] ?? null) ? index : undefined,
  );
  const unmatchedIndexes = new Set([...candidates.keys()].filter((index) => sameIndexMatches[index] === undefined));
  return sameIndexMatches.map((matchedIndex, index) => {
    if (matchedIndex !== undefined) return matchedIndex;
    for (const candidate of unmatchedIndexes)
      if (isMatch(items[index] ?? null, candidates[candidate] ?? null) && unmatchedIndexes.delete(candidate))
        return candidate;
    return undefined;
  });
}

function isEqualInState(left: Json | undefined, right: Json | undefined): boolean {
  return left !== undefined && right !== undefined && isJsonEqual(normalizeForState(left), normalizeForState(right));
}

/** Whether `prior` could be the result of storing `remote` in state. */
function matchesStateValue(remote: Json | undefined, prior: Json): boolean {
  // Terraform keeps only about 150 digits, so compare the numbers as doubles.
  if (isJsonNumber(remote) && isJsonNumber(prior)) return Number(remote) === Number(prior);
  if (Array.isArray(remote) && Array.isArray(prior))
    return remote.length === prior.length && prior.every((item, index) => matchesStateValue(remote[index], item));
  if (!isJsonObject(remote) || !isJsonObject(prior)) return isEqualInState(remote, prior);
  const entries = Object.entries(remote);
  return Object.entries(prior).every(
    ([key, item]) =>
      matchesStateValue(getOwnProperty(remote, key), item) ||
      entries.some(([remoteKey, remoteValue]) => remoteKey.normalize() === key && matchesStateValue(remoteValue, item)),
  );
}

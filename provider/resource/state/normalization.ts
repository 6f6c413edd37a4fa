// A Host may normalize a spec: add defaults, sort arrays and drop members. That is not drift. After each write, private
// state records where the Host's spec differs from the one that was sent, so that a later read can undo the difference.
import { createHash } from "node:crypto";
import {
  formatPointer,
  getOwnProperty,
  isJsonEqual,
  isJsonObject,
  stringifyJson,
  type Json,
  type JsonObject,
} from "../../../src/json";

/** For each JSON Pointer at which the Host normalized the spec, the digest of the Host's value. */
export type Normalization = Record<string, string>;

/** Stands for a value that contains a secret, of which not even a digest may be stored. It matches any value. */
const ANY_VALUE = "*";

/** Returns a short digest of `value`. Undefined stands for an absent member. Private state stores these digests. */
export function digestValue(value: Json | undefined): string {
  return createHash("sha256").update(stringifyJson({ value })).digest("hex").slice(0, 16);
}

/** Compares objects by member. Any other value, including an array, is compared as a whole. */
export function recordNormalization(
  sentSpec: JsonObject,
  remoteSpec: JsonObject,
  containsSecret: (text: string) => boolean,
): Normalization | undefined {
  const listDifferences = (sent: Json | undefined, remote: Json | undefined, pointer: string): [string, string][] => {
    if (containsSecret(pointer)) return [];
    if (isJsonObject(sent) && isJsonObject(remote)) {
      return listKeys(sent, remote).flatMap((key) =>
        listDifferences(getOwnProperty(sent, key), getOwnProperty(remote, key), pointer + formatPointer([key])),
      );
    }
    if (isJsonEqual(sent, remote)) return [];
    return [[pointer, containsSecret(stringifyJson(remote ?? null)) ? ANY_VALUE : digestValue(remote)]];
  };
  const differences = isJsonEqual(sentSpec, remoteSpec) ? [] : listDifferences(sentSpec, remoteSpec, "");
  return differences.length > 0 ? Object.fromEntries(differences) : undefined;
}

/** Returns `remoteSpec` with the value of `priorSpec` wherever the Host still has what it normalized that value to. */
export function undoNormalization(
  remoteSpec: JsonObject,
  priorSpec: JsonObject,
  normalization: Normalization | undefined,
): JsonObject {
  if (!normalization) return remoteSpec;
  const restoreValue = (remote: Json | undefined, prior: Json | undefined, pointer: string): Json | undefined => {
    const digest = getOwnProperty(normalization, pointer);
    if (digest !== undefined && (digest === ANY_VALUE || digest === digestValue(remote))) return prior;
    if (!isJsonObject(remote) || !isJsonObject(prior)) return remote;
    const members = listKeys(remote, prior).flatMap((key): [string, Json][] => {
      const value = restoreValue(
        getOwnProperty(remote, key),
        getOwnProperty(prior, key),
        pointer + formatPointer([key]),
      );
      return value === undefined ? [] : [[key, value]];
    });
    return Object.fromEntries(members);
  };
  return restoreValue(remoteSpec, priorSpec, "") as JsonObject;
}

function listKeys(left: JsonObject, right: JsonObject): string[] {
  return [...new Set([...Object.keys(left), ...Object.keys(right)])];
}

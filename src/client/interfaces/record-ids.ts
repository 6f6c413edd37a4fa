// Finds the ids of a Host's records in the values of a projection, which must not expose them.
import { isJsonObject, type Json } from "../../json";
import type { Resource } from "../model";

/** A shorter id can occur by chance inside other text, so it matches only an equal value. */
const MIN_SUBSTRING_MATCH_LENGTH = 8;

/** Whether the last word of `name` is one of `words`, or its plural: `uid`, `database_uid`, `resourceUIDs`. */
function endsWithWord(name: string, words: string[]): boolean {
  const lastWord = /(?:[A-Z]+s?|[A-Z]?[a-z]+)(?=[\W_\d]*$)/.exec(name)?.[0].toLowerCase().replace(/s$/, "");
  return words.includes(lastWord ?? "");
}

/** Yields `value` and every value inside it, each with its member name. An array item has the name of its array. */
function* iterateMembers(value: Json, name = ""): Generator<{ name: string; value: Json }> {
  yield { name, value };
  if (Array.isArray(value)) for (const item of value) yield* iterateMembers(item, name);
  else if (isJsonObject(value)) for (const [key, item] of Object.entries(value)) yield* iterateMembers(item, key);
}

/** Returns the Resource's UID, its Operation and Allowance ids, and the UIDs of other Resources that it contains. */
export function listRecordIds({ uid, lastOperation, settlement, spec, observed, output }: Resource): string[] {
  const otherUids = iterateMembers({ spec, observed, output })
    .filter(({ name }) => endsWithWord(name, ["uid"]))
    .map(({ value }) => value);
  return [uid, lastOperation, settlement?.allowanceId, ...otherUids].filter(
    (id): id is string => typeof id === "string" && id !== "",
  );
}

/** Whether `json` has one of `recordIds` in a string or in a member's name, at any depth. */
export function containsRecordId(json: Json, recordIds: string[]): boolean {
  const hasId = (text: Json): boolean =>
    typeof text === "string" &&
    recordIds.some((id) => (id.length < MIN_SUBSTRING_MATCH_LENGTH ? text === id : text.includes(id)));
  return iterateMembers(json).some(({ name, value }) => hasId(name) || hasId(value));
}

/** Whether `json` has a member whose name says that it is an id, such as `databaseId`, at any depth. */
export function hasIdMember(json: Json): boolean {
  return iterateMembers(json).some(({ name }) => endsWithWord(name, ["id", "uid", "uuid", "guid"]));
}

// Removes secrets that a Host has leaked into a response. The affected member is omitted rather than replaced,
// because any placeholder, including null, would propagate into the arguments of other Resources.
import { formatPointer, isJsonNumber, isJsonObject, setOwnProperty, type Json, type JsonObject } from "../json";
import { Secrets } from "./secrets";

export interface SecretFilterResult<T> {
  documents: T;
  /** JSON Pointers, relative to `documents`, of the members that were removed. */
  omitted: string[];
}

export interface SecretFilterOptions {
  privateInputs?: string[];
  /** JSON Pointers at which an earlier run, which had the private inputs, found a secret. They are always removed. */
  leakedSecretPointers?: readonly string[];
  /** Returns true if the user configured exactly `text` at `pointer`, in which case the value is not a leak. */
  isConfigured?: (pointer: string, text: string) => boolean;
}

/**
 * Removes each member of `documents` that contains a secret. An array is removed entirely, because removing one item
 * would shift the other indexes. So is an object with a secret in a key, because its pointer would contain the secret.
 */
export function removeSecrets<T extends Record<string, JsonObject>>(
  documents: T,
  tokens: Secrets,
  options: SecretFilterOptions = {},
): SecretFilterResult<T> {
  const { privateInputs, leakedSecretPointers = [], isConfigured } = options;
  const privateInputSecrets = new Secrets(privateInputs);
  const omitted: string[] = [];
  const isSecret = (text: string): boolean => tokens.matches(text) || privateInputSecrets.isFoundIn(text);

  /** Returns `json` without secrets, or undefined if the entire value must be removed. */
  const filterValue = (json: Json, pointer: string, isInArray: boolean): Json | undefined => {
    if (leakedSecretPointers.includes(pointer)) return undefined;
    if (typeof json === "string" || isJsonNumber(json))
      return isSecret(json.toString()) && !isConfigured?.(pointer, json.toString()) ? undefined : json;
    if (Array.isArray(json))
      return json.every((item, index) => filterValue(item, `${pointer}/${index}`, true) !== undefined)
        ? json
        : undefined;
    if (!isJsonObject(json)) return json;
    if (Object.keys(json).some(isSecret)) return undefined;

    const filteredObject: JsonObject = {};
    for (const [key, item] of Object.entries(json)) {
      const memberPointer = pointer + formatPointer([key]);
      const filteredValue = filterValue(item, memberPointer, isInArray);
      if (filteredValue !== undefined) setOwnProperty(filteredObject, key, filteredValue);
      else if (isInArray) return undefined;
      else omitted.push(memberPointer);
    }
    return filteredObject;
  };

  const filteredEntries = Object.entries(documents).map(([name, document]) => {
    const filteredValue = filterValue(document, `/${name}`, false);
    if (filteredValue === undefined) omitted.push(`/${name}`);
    return [name, filteredValue ?? {}];
  });
  return { documents: Object.fromEntries(filteredEntries) as T, omitted };
}

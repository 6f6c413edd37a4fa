// Reads and compares the `observed` and `output` documents of a resource.
import { fromJson, toJson } from "../../../src/plugin-protocol";
import { formatPointer, isJsonObject, isJsonEqual, getOwnProperty, type JsonObject } from "../../../src/json";
import type { CommonState } from "../../resource-types/attributes";

export type ResultDocuments = Record<"observed" | "output", JsonObject>;

export function getResultDocuments({ observed, output }: Pick<CommonState, "observed" | "output">): ResultDocuments {
  const [observedJson, outputJson] = [observed, output].map((document) => toJson(document).json);
  return {
    observed: isJsonObject(observedJson) ? observedJson : {},
    output: isJsonObject(outputJson) ? outputJson : {},
  };
}

export function listResultMembers(results: ResultDocuments): [string, JsonObject[string]][] {
  return (["observed", "output"] as const).flatMap((name) =>
    Object.entries(results[name]).map(([key, value]): [string, typeof value] => [formatPointer([name, key]), value]),
  );
}

/** Returns pointers to the top-level members of `observed` and `output` that differ from those in `priorResults`. */
export function listChangedResultPointers(
  priorResults: ResultDocuments,
  { observed, output }: ResultDocuments,
): string[] {
  const priorMembers = Object.fromEntries(listResultMembers(priorResults));
  return listResultMembers(getResultDocuments({ observed: fromJson(observed), output: fromJson(output) }))
    .filter(([pointer, value]) => !isJsonEqual(value, getOwnProperty(priorMembers, pointer)))
    .map(([pointer]) => pointer);
}

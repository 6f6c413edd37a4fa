// Generates a sample value that is valid against a JSON Schema.
import { resolveSchema, validateJson, type JsonSchema } from "../../forms";
import { mapValues, type Json, type JsonObject } from "../../json";

export const MOCK_DIGEST = "0".repeat(64);
export const MOCK_TIME = "2000-01-01T00:00:00Z";
const MOCK_HOSTNAME = "mock.example";
const MAX_DEPTH = 6;

/** Returns undefined if no candidate is valid. A generated array has at least one item, so that index 0 exists. */
export function generateSample(root: JsonSchema, node: JsonSchema = root, name = "", depth = 0): Json | undefined {
  const schema = resolveSchema(root, node);
  if (depth > MAX_DEPTH) return undefined;
  const generateChildSample = (child: JsonSchema, key = name): Json | undefined =>
    generateSample(root, child, key, depth + 1);
  const members = Object.entries(mapValues(schema.properties ?? {}, generateChildSample)).filter(
    ([, value]) => value !== undefined,
  );
  const item = schema.items && generateChildSample(schema.items);
  const candidates = [
    ...(schema.examples ?? []),
    schema.const,
    schema.default,
    ...(schema.enum ?? []),
    ...[...(schema.anyOf ?? []), ...(schema.oneOf ?? [])].map((branch) => generateChildSample(branch)),
    ...(schema["x-reference"] ? [{ resourceUid: "mock-reference" }] : []),
    ...(schema.properties ? [Object.fromEntries(members) as JsonObject] : []),
    ...(item === undefined ? [] : [Array<Json>(Math.max(1, schema.minItems ?? 0)).fill(item)]),
    ...listStringCandidates(name, schema),
    ...[true, 1, schema.minimum, schema.maximum, 0, {}, [], null],
  ];
  const isValid = (value: Json | undefined): boolean =>
    value !== undefined && validateJson({ ...schema, $defs: root.$defs }, value).length === 0;
  return candidates.find(isValid);
}

function listStringCandidates(name: string, { format = "", minLength = 0 }: JsonSchema): string[] {
  const url = `https://${MOCK_HOSTNAME}/`;
  const samplesByPattern: [RegExp, string][] = [
    [/ur[il]$|^ur[il]|endpoint/i, url],
    [/host/i, MOCK_HOSTNAME],
    [/At$|^date-time/, MOCK_TIME],
  ];
  return [
    ...samplesByPattern.flatMap(([pattern, text]) => (pattern.test(name) || pattern.test(format) ? text : [])),
    ...["mock".padEnd(minLength, "0"), MOCK_DIGEST, `sha256:${MOCK_DIGEST}`, url, MOCK_TIME, MOCK_TIME.slice(0, 10)],
    ...["00000000-0000-4000-8000-000000000000", `mock@${MOCK_HOSTNAME}`, "192.0.2.1"],
  ];
}

// Converts between a typed resource's attributes and the spec of one version of its Form.
import { createHash } from "node:crypto";
import {
  Dynamic,
  UNKNOWN,
  normalizeForState,
  fromJson,
  isValueObject,
  toJson,
  unwrapDynamic,
  type AttributePath,
  type Value,
  type ValueObject,
} from "../../src/plugin-protocol";
import type { FormDefinition } from "../../src/forms";
import {
  InvalidJsonError,
  parseExactNumber,
  formatPointer,
  isJsonNumber,
  isJsonObject,
  isJsonEqual,
  mapValues,
  getOwnProperty,
  parseJson,
  setOwnProperty,
  stringifyJson,
  type Json,
  type JsonObject,
} from "../../src/json";
import { throwDiagnostic } from "../diagnostics";
import { formatHclTraversal } from "./generic-type";
import {
  ADDITIONAL_JSON_ATTRIBUTE,
  buildLayout,
  requiresExplicitNull,
  type Field,
  type Layout,
  type ObjectLayout,
} from "./layout";

/** Restricts `layout` to the version `definition`: each field has that version's key and only that version's source. */
export function buildVersionView<L extends Layout>(layout: L, definition: FormDefinition, depth = 0): L {
  if ("element" in layout) return { ...layout, element: buildVersionView(layout.element, definition, depth + 1) };
  if (layout.kind !== "object") return layout;
  const fields = layout.fields.map((field): Field => {
    const sources = field.sources.filter((source) => source.definition === definition);
    const fieldView = buildVersionView(field.layout, definition, depth + 1);
    const isShared = fieldView.kind === "json" && sources.length === 1 && field.sources.length > 1;
    const fieldLayout: Layout = isShared ? { kind: "json", versionLayout: buildLayout(sources, depth + 1) } : fieldView;
    return { ...field, key: sources[0]?.key ?? field.key, sources, layout: fieldLayout };
  });
  return { ...layout, fields };
}

/** The digest is stored in private state. It changes whenever the same attributes would map to a different spec. */
export function computeLayoutDigest(view: Layout): string {
  const toDigestInput = (layout: Layout): unknown =>
    "fields" in layout
      ? layout.fields
          .filter(({ sources }) => sources.length > 0)
          .map((field) => [field.key, field.name, toDigestInput(field.layout)])
      : [layout.kind, "element" in layout && toDigestInput(layout.element)];
  return createHash("sha256")
    .update(JSON.stringify(toDigestInput(view)))
    .digest("hex")
    .slice(0, 8);
}

/** A value whose type does not match `layout` is returned unchanged, so that validation can reject it. */
export function encodeSpecValue(layout: Layout, wrapped: Value): Value {
  const value = unwrapDynamic(wrapped);
  if (value === null || value === UNKNOWN) return value;
  switch (layout.kind) {
    case "json":
      return layout.versionLayout ? encodeSpecValue(layout.versionLayout, value) : value;
    case "reference":
      return typeof value === "string" ? { resourceUid: value } : value;
    case "list":
      return Array.isArray(value) ? value.map((item) => encodeSpecValue(layout.element, item)) : value;
    case "map":
      return isValueObject(value) ? mapValues(value, (item) => encodeSpecValue(layout.element, item)) : value;
    case "object":
      return isValueObject(value) ? encodeObjectProperties(layout, value) : value;
    default:
      return coercePrimitive(layout.kind, value);
  }
}

/** Applies Terraform's primitive type conversions, which it skips if versions disagree and the attribute is dynamic. */
function coercePrimitive(kind: "string" | "number" | "bool", value: Value): Value {
  if (kind === "string") return isJsonNumber(value) || typeof value === "boolean" ? value.toString() : value;
  if (typeof value !== "string") return value;
  if (kind === "bool") return getOwnProperty({ true: true, false: false }, value) ?? value;
  return /^-?\d+(\.\d+)?$/.test(value) ? parseExactNumber(value) : value;
}

function encodeObjectProperties({ fields, open }: ObjectLayout, attributes: ValueObject): ValueObject {
  const properties = open ? parseAdditionalJson(getOwnProperty(attributes, ADDITIONAL_JSON_ATTRIBUTE) ?? null) : {};
  const addProperty = (key: string, value: Value): void => {
    if (getOwnProperty(properties, key) !== undefined)
      throwDiagnostic("duplicate_spec_property", { property: JSON.stringify(key) });
    setOwnProperty(properties, key, value);
  };
  // A free-form attribute may use `key`, and so may a stored state.
  const fieldsByName = new Map(
    fields.flatMap((field) => [
      [field.key, field],
      [field.name, field],
    ]),
  );
  for (const [name, value] of Object.entries(attributes)) {
    const field = fieldsByName.get(name);
    if (open && name === ADDITIONAL_JSON_ATTRIBUTE) continue;
    // Terraform represents an omitted attribute as null.
    if (unwrapDynamic(value) !== null)
      addProperty(field?.key ?? name, field ? encodeSpecValue(field.layout, value) : value);
  }
  for (const { key, sources } of fields)
    if (sources.some(requiresExplicitNull) && getOwnProperty(properties, key) === undefined)
      setOwnProperty(properties, key, null);
  return properties;
}

function parseAdditionalJson(text: Value): ValueObject {
  // Mark only the additional properties as unknown, so that the rest of the object can be validated.
  if (text === UNKNOWN) return { [ADDITIONAL_JSON_ATTRIBUTE]: UNKNOWN };
  try {
    const json = parseJson(typeof text === "string" ? text : "{}");
    if (isJsonObject(json)) return json;
  } catch (error) {
    if (!(error instanceof InvalidJsonError)) throw error;
  }
  return throwDiagnostic("invalid_additional_json", {});
}

/** A value whose type does not match `layout` becomes null, and its pointer is appended to `typeMismatches`. */
export function decodeSpecValue(
  layout: Layout,
  json: Json,
  prior: Value,
  typeMismatches: string[],
  pointer = "",
): Value {
  const decodeChild = (childLayout: Layout, item: Json, key: string | number, priorItem: Value = null): Value =>
    decodeSpecValue(childLayout, item, priorItem, typeMismatches, pointer + formatPointer([key]));
  const priorObject = isValueObject(prior) ? prior : {};
  if (json === null) return null;
  switch (layout.kind) {
    case "json":
      return fromJson(json, prior instanceof Dynamic ? prior.type : undefined);
    case "string":
      if (typeof json === "string") return normalizeForState(json);
      break;
    case "bool":
      if (typeof json === "boolean") return json;
      break;
    case "number":
      if (isJsonNumber(json)) return normalizeForState(json);
      break;
    case "reference":
      if (isJsonObject(json) && typeof json.resourceUid === "string") return json.resourceUid;
      break;
    case "list": {
      const priorItems = Array.isArray(prior) ? prior : [];
      if (Array.isArray(json))
        return json.map((item, index) => decodeChild(layout.element, item, index, priorItems[index] ?? priorItems[0]));
      break;
    }
    case "map":
      if (isJsonObject(json))
        return mapValues(normalizeForState(json), (item, key) =>
          decodeChild(layout.element, item, key, getOwnProperty(priorObject, key)),
        );
      break;
    case "object": {
      if (!isJsonObject(json)) break;
      const attributes: ValueObject = layout.open
        ? { [ADDITIONAL_JSON_ATTRIBUTE]: formatAdditionalJson(layout, json, priorObject[ADDITIONAL_JSON_ATTRIBUTE]) }
        : {};
      for (const { key, name, layout: childLayout, sources } of layout.fields) {
        const item = sources.length > 0 ? getOwnProperty(json, key) : undefined;
        attributes[name] = decodeChild(childLayout, item ?? null, key, getOwnProperty(priorObject, name));
      }
      return attributes;
    }
  }
  typeMismatches.push(pointer);
  return null;
}

/**
 * Returns the value of `additional_json`, or null if `prior` does not set it. Then undeclared properties are not
 * stored in state, and an update preserves them on the Host.
 */
function formatAdditionalJson({ fields }: ObjectLayout, json: JsonObject, prior: Value | undefined): Value {
  if (typeof prior !== "string") return null;
  const priorProperties = parseAdditionalJson(prior);
  const isAdditionalKey = (key: string): boolean =>
    Object.hasOwn(priorProperties, key) || !fields.some((field) => field.key === key);
  const additionalProperties = normalizeForState(
    Object.fromEntries(Object.entries(json).filter(([key]) => isAdditionalKey(key))),
  );
  return isJsonEqual(additionalProperties, toJson(priorProperties).json) ? prior : stringifyJson(additionalProperties);
}

/** Only the entries of a map or a free-form value can be absent from state. An attribute is always present. */
export function canOmitPath(layout: Layout, [segment, ...remainingSegments]: string[]): boolean {
  if (layout.kind === "json") return segment !== undefined;
  if (layout.kind === "map")
    return segment !== undefined && (remainingSegments.length === 0 || canOmitPath(layout.element, remainingSegments));
  if (layout.kind !== "object" || segment === undefined) return false;
  const field = layout.fields.find(({ key }) => key === segment);
  return !field || canOmitPath(field.layout, remainingSegments);
}

export function locateAttribute(
  root: ObjectLayout,
  segments: string[],
): { text: string; path: AttributePath | undefined } {
  const steps: string[] = [];
  let layout: Layout | undefined = root;
  for (const segment of segments) {
    if (layout?.kind === "reference") break;
    const objectLayout: ObjectLayout | undefined = layout?.kind === "object" ? layout : undefined;
    const field: Field | undefined = objectLayout?.fields.find(({ key }) => key === segment);
    if (objectLayout?.open && !field && segment !== ADDITIONAL_JSON_ATTRIBUTE) steps.push(ADDITIONAL_JSON_ATTRIBUTE);
    steps.push(field?.name ?? segment);
    layout = field?.layout ?? (layout && "element" in layout ? layout.element : undefined);
  }
  const [attribute, step] = steps;
  if (attribute === undefined) return { text: "The spec", path: undefined };
  const elementSteps = step === undefined ? [] : [/^\d+$/.test(step) ? Number(step) : { key: step }];
  return { text: attribute + formatHclTraversal(steps.slice(1)), path: [attribute, ...elementSteps] };
}

// Converts a Resource's Form and spec to the arguments of a resource block.
import { randomUUID } from "node:crypto";
import { genericType, type ResourceType } from "../../../provider";
import type { Resource } from "../../client/model";
import { normalizeForState, toJson, type Attributes, type Value, type ValueObject } from "../../plugin-protocol";
import type { FormDefinition } from "../../forms";
import { TYPED_COMPARISON_OPTIONS, isEquivalentSpec, removeDefaults } from "../../forms/normalize";
import type { Reference } from "../../dependencies/references";
import {
  isJsonObject,
  mapValues,
  parseJson,
  stringifyJson,
  getValueAtPointer,
  type Json,
  type JsonObject,
} from "../../json";
import { Expression, type HclAttribute, type HclValue } from "../../hcl/format";

/** Prefixes a spec string that is an HCL expression. It is random, so that a Host's spec cannot contain it. */
const EXPRESSION_MARKER = randomUUID();

/** Returns `typedType` if it can represent the complete spec, and otherwise the generic resource type. */
export function selectResourceType(
  { spec }: Resource,
  definition: FormDefinition | undefined,
  typedType: ResourceType,
): ResourceType {
  if (!definition) return genericType;
  const mapping = typedType.getSpecMapping(definition);
  const { values, typeMismatches } = mapping.toAttributes(spec);
  const isLossless =
    typeMismatches.length === 0 &&
    isEquivalentSpec(definition, mapping.toSpec(values).json, normalizeForState(spec), TYPED_COMPARISON_OPTIONS);
  return isLossless ? typedType : genericType;
}

/** Builds the Form and spec arguments. A reference is written as its `code`, or as a literal UID if it has none. */
export function buildSpecArguments(
  type: ResourceType,
  { form, spec }: Resource,
  definition: FormDefinition | undefined,
  references: (Reference & { code: string | undefined })[],
): HclAttribute[] {
  const linkedSpec = parseJson(stringifyJson(spec)) as JsonObject;
  for (const { pointer, code } of references)
    if (code) (getValueAtPointer(linkedSpec, pointer) as JsonObject).resourceUid = EXPRESSION_MARKER + code;
  const selectedSpec = definition ? removeDefaults(definition, linkedSpec) : linkedSpec;
  const { values } = type.getSpecMapping(definition).toAttributes(selectedSpec);
  const isDefaultForm = type.forms?.[0]?.url === form;
  const entries = Object.entries(
    toHclAttributes(type.attributes, {
      ...values,
      [type.formAttribute]: isDefaultForm ? null : (type.toFormAttributeValue(form) ?? form),
    }),
  );
  return entries.filter(([name]) => name !== "spec" || Object.keys(selectedSpec).length > 0);
}

/** Omits attributes whose value is null. A null inside a free-form value is preserved. */
function toHclAttributes(attributes: Attributes, values: ValueObject): Record<string, HclValue> {
  const entries = Object.entries(attributes).flatMap(([name, { nested }]): HclAttribute[] => {
    const value = values[name] ?? null;
    if (toJson(value).json === null) return [];
    if (!nested) return [[name, replaceExpressionMarkers(toJson(value).json)]];
    const convertNestedObject = (item: Value): HclValue =>
      item === null ? null : toHclAttributes(nested.attributes, item as ValueObject);
    if (nested.as === "list") return [[name, (value as Value[]).map(convertNestedObject)]];
    return [
      [name, nested.as === "map" ? mapValues(value as ValueObject, convertNestedObject) : convertNestedObject(value)],
    ];
  });
  return Object.fromEntries(entries);
}

function replaceExpressionMarkers(json: Json): HclValue {
  if (typeof json === "string" && json.startsWith(EXPRESSION_MARKER))
    return new Expression(json.slice(EXPRESSION_MARKER.length));
  if (Array.isArray(json)) return json.map(replaceExpressionMarkers);
  return isJsonObject(json) ? mapValues(json, replaceExpressionMarkers) : json;
}

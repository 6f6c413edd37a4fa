import {
  Dynamic,
  UNKNOWN,
  dynamic,
  fromJson,
  isValueObject,
  string,
  toJson,
  unwrapDynamic,
  type Unknown,
  type Value,
} from "../../src/plugin-protocol";
import { isJsonObject, isJsonEqual, parsePointer } from "../../src/json";
import { checkFormUrl } from "../attribute-checks";
import { getRenamableAttributeNames } from "./renamable-attributes";
import type { ResourceType, SpecMapping } from "./resource-type";

function checkSpec(spec: Dynamic): string | undefined {
  const value = unwrapDynamic(spec);
  if (isValueObject(value)) return undefined;
  return typeof value === "string"
    ? 'spec must be an object, not a string. Remove jsonencode() and write spec = { key = "value" }, or wrap JSON text in jsondecode().'
    : 'spec must be an object, such as { key = "value" }.';
}

/** Formats `segments` as HCL attribute and index accessors, such as `.items[0]["a b"]`. */
export function formatHclTraversal(segments: string[]): string {
  return segments
    .map((segment) =>
      /^[A-Za-z_][\w-]*$/.test(segment)
        ? `.${segment}`
        : `[${/^\d+$/.test(segment) ? segment : JSON.stringify(segment)}]`,
    )
    .join("");
}

export const dynamicSpecAttributes = {
  // `defaulted` prevents a diff between an omitted spec and an imported `{}`.
  spec: dynamic({
    use: "defaulted",
    description: "The desired state, as the Form defines it. Omitted means `{}`.",
    check: checkSpec,
  }),
};

/** Maps the entire spec to one dynamic `spec` attribute, with the Form's property names unchanged. */
export const dynamicSpecMapping: SpecMapping = {
  digest: undefined,
  toSpec({ spec = null }) {
    const { json, unknownPointers: unknowns } = toJson(spec);
    return { json: isJsonObject(json) ? json : {}, unknownPointers: unknowns };
  },
  toAttributes: (spec, prior) => ({
    values: { spec: fromJson(spec, prior?.spec instanceof Dynamic ? prior.spec.type : undefined) },
    typeMismatches: [],
  }),
  planSpec({ spec = null }, prior) {
    if (unwrapDynamic(spec) !== null) return { spec };
    const priorSpec: Value = prior?.spec ?? null;
    return { spec: isJsonEqual(toJson(priorSpec).json, {}) ? priorSpec : fromJson({}) };
  },
  canOmit: () => true,
  locatePointer(pointer) {
    const segments = parsePointer(pointer);
    return {
      text: `spec${formatHclTraversal(segments)}`,
      path: segments[0] === undefined ? ["spec"] : ["spec", { key: segments[0] }],
    };
  },
};

export const genericType: ResourceType = {
  name: "takoform_resource",
  description: "A Resource of any Form. If the provider has the Form's definition, its rules also apply.",
  formAttribute: "form",
  ...getRenamableAttributeNames(),
  forms: undefined,
  attributes: {
    form: string({
      use: "required",
      description: "The Form's exact URL. A change replaces the Resource.",
      check: checkFormUrl,
    }),
    ...dynamicSpecAttributes,
  },
  getFormUrl: ({ form }): string | Unknown => (typeof form === "string" ? form : UNKNOWN),
  toFormAttributeValue: (form) => (checkFormUrl(form) ? undefined : form),
  getSpecMapping: () => dynamicSpecMapping,
};

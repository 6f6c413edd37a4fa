// Builds a resource type from a kind's Form definitions. The spec's properties become top-level snake_case attributes.
import { UNKNOWN, string, toJson, unwrapDynamic, type Attributes, type ValueObject } from "../../src/plugin-protocol";
import type { FormCatalog, FormDefinition, FormType } from "../../src/forms";
import { mapValues, parsePointer, type JsonObject } from "../../src/json";
import { throwDiagnostic } from "../diagnostics";
import { commonAttributes } from "./attributes";
import { dynamicSpecMapping, dynamicSpecAttributes } from "./generic-type";
import {
  ADDITIONAL_JSON_ATTRIBUTE,
  hasFields,
  getFieldNameError,
  buildRootLayout,
  getRootSource,
  type ObjectLayout,
  type SchemaSource,
} from "./layout";
import { buildAttributes } from "./layout-attributes";
import { PREFIXED_ATTRIBUTE_NAMES, getRenamableAttributeNames } from "./renamable-attributes";
import { addReservedKeyChecks, checkPartlyUnknownAttributes } from "./reserved-keys";
import type { ResourceType, SpecMapping } from "./resource-type";
import { SOURCE_ATTRIBUTE_NAMES, addSourceAttributes } from "./source-attributes";
import {
  canOmitPath,
  computeLayoutDigest,
  decodeSpecValue,
  locateAttribute,
  encodeSpecValue,
  buildVersionView,
} from "./spec-codec";

const RESERVED_NAMES = new Set([
  ...Object.keys(commonAttributes),
  "form_version",
  ...PREFIXED_ATTRIBUTE_NAMES,
  ADDITIONAL_JSON_ATTRIBUTE,
]);
/** These are rejected, not renamed: a user who set `count` to configure the field would create that many Resources. */
const META_ARGUMENTS = ["connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner"];
const UNDEFINED_VERSION_PREFIX = "version ";

/** Builds the layout of the versions whose spec has fields. Other versions use the dynamic `spec` attribute. */
export function buildTypeLayout(versions: readonly FormDefinition[]): ObjectLayout {
  const reservedNames = versions.some(({ artifact }) => artifact)
    ? new Set([...RESERVED_NAMES, ...SOURCE_ATTRIBUTE_NAMES])
    : RESERVED_NAMES;
  return buildRootLayout(versions.map(getRootSource).filter(hasFields), reservedNames);
}

export function buildTypedResourceType(
  name: string,
  { versions, current }: FormType,
  catalog: FormCatalog,
): ResourceType {
  const layout = buildTypeLayout(versions);
  assertValidFieldNames(layout, catalog);
  const hasDynamicSpec = !versions.map(getRootSource).every(hasFields);
  const fieldAttributes = addReservedKeyChecks(buildAttributes(layout, versions.length), layout);
  const attributes = hasDynamicSpec ? { ...fieldAttributes, ...dynamicSpecAttributes } : fieldAttributes;
  const artifactAttribute = layout.fields.find(({ sources }) =>
    sources.some(({ key, definition }) => key === definition.artifact?.member),
  )?.name;
  const mappings = new Map<FormDefinition, SpecMapping>();
  const buildSpecMapping = (definition: FormDefinition): SpecMapping => {
    if (!hasFields(getRootSource(definition))) return rejectFieldAttributes(dynamicSpecMapping, fieldAttributes);
    const fieldMapping = buildFieldMapping(layout, definition, fieldAttributes);
    return hasDynamicSpec ? allowDynamicSpec(fieldMapping) : fieldMapping;
  };
  return {
    name,
    description: current.description,
    formAttribute: "form_version",
    ...getRenamableAttributeNames(fieldAttributes),
    artifactAttribute,
    forms: [current, ...versions.filter((version) => version !== current)],
    attributes: {
      form_version: string({
        use: "defaulted",
        description: `The Form's version: ${versions.map(({ version }) => `\`${version}\``).join(", ")}. Defaults to \`${current.version}\` for a new Resource, and to the version in state afterwards. A change replaces the Resource.`,
      }),
      ...(artifactAttribute ? addSourceAttributes(attributes, artifactAttribute) : attributes),
    },
    getFormUrl({ form_version: formVersion = null }) {
      if (typeof formVersion !== "string") return formVersion === UNKNOWN ? formVersion : null;
      return versions.find(({ version }) => version === formVersion)?.url ?? UNDEFINED_VERSION_PREFIX + formVersion;
    },
    toFormAttributeValue: (form) =>
      form.startsWith(UNDEFINED_VERSION_PREFIX)
        ? form.slice(UNDEFINED_VERSION_PREFIX.length)
        : versions.find(({ url }) => url === form)?.version,
    getSpecMapping(requestedDefinition) {
      const definition = versions.find(({ url }) => url === requestedDefinition?.url) ?? current;
      return mappings.getOrInsertComputed(definition, buildSpecMapping);
    },
  };
}

function buildFieldMapping(layout: ObjectLayout, definition: FormDefinition, attributes: Attributes): SpecMapping {
  const view = buildVersionView(layout, definition);
  return {
    digest: computeLayoutDigest(view),
    toSpec(values) {
      const { json, unknownPointers: unknowns } = toJson(
        encodeSpecValue(
          view,
          mapValues(attributes, (_, name) => values[name] ?? null),
        ),
      );
      return { json: json as JsonObject, unknownPointers: unknowns };
    },
    toAttributes(spec, prior = {}) {
      const typeMismatches: string[] = [];
      return { values: decodeSpecValue(view, spec, prior, typeMismatches) as ValueObject, typeMismatches };
    },
    planSpec(config) {
      checkPartlyUnknownAttributes(layout, config);
      return {};
    },
    canOmit: (pointer) => canOmitPath(view, parsePointer(pointer)),
    locatePointer: (pointer) => locateAttribute(view, parsePointer(pointer)),
  };
}

/** Wraps `mapping` to throw if a field attribute of another version is set, instead of ignoring it. */
function rejectFieldAttributes(mapping: SpecMapping, fieldAttributes: Attributes): SpecMapping {
  return {
    ...mapping,
    toSpec(values) {
      const unsupportedName = Object.keys(fieldAttributes).find(
        (name) => name !== "spec" && unwrapDynamic(values[name] ?? null) !== null,
      );
      return unsupportedName
        ? throwDiagnostic("attribute_not_in_version", { attribute: unsupportedName }, [unsupportedName])
        : mapping.toSpec(values);
    },
  };
}

/** Wraps `fieldMapping` to also accept `spec`. If any version needs that attribute, all versions accept it. */
function allowDynamicSpec(fieldMapping: SpecMapping): SpecMapping {
  const selectMapping = (values: ValueObject = {}): SpecMapping =>
    unwrapDynamic(values.spec ?? null) === null ? fieldMapping : dynamicSpecMapping;
  return {
    ...fieldMapping,
    toSpec: (values) => selectMapping(values).toSpec(values),
    toAttributes: (spec, prior) => selectMapping(prior).toAttributes(spec, prior),
    locatePointer: (pointer) => ({ text: fieldMapping.locatePointer(pointer).text, path: undefined }),
  };
}

function assertValidFieldNames(layout: ObjectLayout, catalog: FormCatalog): void {
  for (const field of layout.fields) {
    const { key, name, sources } = field;
    const isReserved = RESERVED_NAMES.has(name) || META_ARGUMENTS.includes(name);
    const reason = isReserved ? "is reserved in every resource" : getFieldNameError(field, layout);
    if (!reason) continue;
    const { definition, pointer } = sources.at(-1) as SchemaSource;
    throwDiagnostic("invalid_attribute_name", {
      file: catalog.getFilePath(definition),
      pointer,
      property: JSON.stringify(key),
      attribute: name,
      reason,
    });
  }
}

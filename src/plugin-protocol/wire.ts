// Converts between this package's types and the protobuf messages of the plugin protocol.
import * as proto from "../../schemas/generated/tfplugin6";
import { formatTitle } from "../diagnostics";
import { decodeMsgpack, encodeMsgpack } from "./msgpack-codec";
import type { Diagnostic, AttributePath } from "./diagnostics";
import type { ManagedResource, StoredResource } from "./provider";
import { buildObjectType, type Attribute, type Attributes, type Known, type Planned, type Schema } from "./schema";
import { decodeStateJson } from "./state-codec";
import { isWhollyKnown, type Type, type Value } from "./values";

const impliedTypes = new WeakMap<Attributes, Type>();

function getImpliedType(attributes: Attributes): Type {
  return impliedTypes.getOrInsertComputed(attributes, buildObjectType);
}

export function decodeObject(
  attributes: Attributes,
  dynamicValue: proto.DynamicValue | undefined,
): Known<Attributes> | null {
  const type = getImpliedType(attributes);
  if (dynamicValue?.msgpack?.length) return decodeMsgpack(type, dynamicValue.msgpack) as Known<Attributes> | null;
  return dynamicValue?.json?.length ? (decodeStateJson(type, dynamicValue.json) as Known<Attributes> | null) : null;
}

/** Never returns null: if the block is absent from the configuration, every attribute is null. */
export function decodeConfig(attributes: Attributes, dynamicValue: proto.DynamicValue | undefined): Known<Attributes> {
  return (
    decodeObject(attributes, dynamicValue) ?? Object.fromEntries(Object.keys(attributes).map((name) => [name, null]))
  );
}

export function encodeObject(attributes: Attributes, object: Planned<Attributes> | null): proto.DynamicValue {
  return { msgpack: encodeMsgpack(getImpliedType(attributes), object) };
}

export function decodeStored(
  { schema }: ManagedResource,
  dynamicValue: proto.DynamicValue | undefined,
  privateData: Uint8Array = new Uint8Array(),
): StoredResource | null {
  const state = decodeObject(schema.attributes, dynamicValue);
  return state && { state, private: Buffer.from(privateData).toString() };
}

interface EncodedState {
  state: proto.DynamicValue;
  private?: Uint8Array;
  identity?: proto.ResourceIdentityData;
}

/** Sets write-only attributes to null. All outgoing state is encoded here, so none can reach a plan or a state file. */
export function encodeStored(
  resource: ManagedResource,
  stored: { state: Planned<Attributes>; private: string } | null,
): EncodedState {
  const { attributes } = resource.schema;
  if (!stored) return { state: encodeObject(attributes, null) };
  const state = { ...stored.state };
  for (const name in attributes) if (attributes[name]?.writeOnly) state[name] = null;
  const isIdentityKnown = resource.identity.every((name) => isWhollyKnown(state[name] as Value));
  return {
    state: encodeObject(attributes, state),
    private: Buffer.from(stored.private),
    identity: isIdentityKnown ? { identityData: encodeObject(getIdentityAttributes(resource), state) } : undefined,
  };
}

export function getIdentityAttributes({ schema, identity }: ManagedResource): Attributes {
  return Object.fromEntries(identity.map((name) => [name, schema.attributes[name] as Attribute]));
}

export function encodeIdentitySchema(resource: ManagedResource): proto.ResourceIdentitySchema {
  return {
    identityAttributes: Object.entries(getIdentityAttributes(resource)).map(([name, { type, description }]) => ({
      name,
      type: encodeType(type),
      description,
      requiredForImport: true,
    })),
  };
}

export function encodeSchema({ version, description, attributes }: Schema): proto.Schema {
  return { version, block: encodeBlock(attributes, description) };
}

function encodeBlock(attributes: Attributes, description: string): proto.Schema_Block {
  const blockTypes = Object.entries(attributes).flatMap(([typeName, { nested, description }]) =>
    nested?.as === "block"
      ? {
          typeName,
          nesting: proto.Schema_NestedBlock_NestingMode.SINGLE,
          block: encodeBlock(nested.attributes, description),
        }
      : [],
  );
  return {
    description,
    descriptionKind: proto.StringKind.MARKDOWN,
    attributes: encodeAttributes(attributes),
    blockTypes,
  };
}

const NESTING_MODES = {
  single: proto.Schema_Object_NestingMode.SINGLE,
  list: proto.Schema_Object_NestingMode.LIST,
  map: proto.Schema_Object_NestingMode.MAP,
};

function encodeAttributes(attributes: Attributes): proto.Schema_Attribute[] {
  return Object.entries(attributes).flatMap(([name, { type, nested, use = "optional", ...attribute }]) => {
    if (nested?.as === "block") return [];
    return {
      name,
      type: nested ? undefined : encodeType(type),
      nestedType: nested && { nesting: NESTING_MODES[nested.as], attributes: encodeAttributes(nested.attributes) },
      required: use === "required",
      optional: use === "optional" || use === "defaulted",
      computed: use === "computed" || use === "defaulted",
      sensitive: attribute.sensitive,
      writeOnly: attribute.writeOnly,
      deprecated: attribute.deprecated,
      description: attribute.description,
      descriptionKind: proto.StringKind.MARKDOWN,
    };
  });
}

function encodeType(type: Type): Uint8Array {
  return Buffer.from(JSON.stringify(type));
}

export function encodePath(path: AttributePath): proto.AttributePath {
  return {
    steps: path.map((step) => {
      if (typeof step === "string") return { attributeName: step };
      return typeof step === "number" ? { elementKeyInt: step } : { elementKeyString: step.key };
    }),
  };
}

export function encodeDiagnostic(
  severity: "ERROR" | "WARNING",
  { code, summary, detail, path }: Diagnostic,
): proto.Diagnostic {
  return {
    severity: proto.Diagnostic_Severity[severity],
    summary: formatTitle({ code, summary }),
    detail,
    attribute: path && encodePath(path),
  };
}

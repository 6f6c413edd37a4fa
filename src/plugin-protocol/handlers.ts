// The RPC handlers. Each one decodes the request, calls the provider and encodes the response.
import type * as proto from "../../schemas/generated/tfplugin6";
import { DiagnosticError, renderDiagnostic } from "../diagnostics";
import { mapValues } from "../json/value";
import { PLUGIN_PROTOCOL_DIAGNOSTICS } from "./catalog";
import { hasNonRoundTripNumber } from "./numbers";
import type { Call, ManagedResource, Provider, StoredResource } from "./provider";
import { rejectWriteOnlyAttributes, validateConfig } from "./validate";
import * as wire from "./wire";

interface HandlerContext {
  provider: Provider;
  call: Call;
}
export type Handler<Request, Response> = (request: Request, context: HandlerContext) => Response | Promise<Response>;

function getTypeByName<T>(types: ReadonlyMap<string, T>, typeName = ""): T {
  const type = types.get(typeName);
  if (type) return type;
  throw new DiagnosticError(renderDiagnostic(PLUGIN_PROTOCOL_DIAGNOSTICS, "unknown_type_name", { typeName }));
}

function getManagedResource({ provider }: HandlerContext, typeName: string | undefined): ManagedResource {
  return getTypeByName(provider.resources, typeName)();
}

function encodeTypesByName<T, U>(types: ReadonlyMap<string, T>, encode: (type: T) => U): Record<string, U> {
  return Object.fromEntries([...types].map(([name, type]) => [name, encode(type)]));
}

export function getProviderSchema(_: unknown, { provider }: HandlerContext): proto.GetProviderSchema_Response {
  return {
    provider: wire.encodeSchema(provider.schema),
    resourceSchemas: encodeTypesByName(provider.resources, (resource) => wire.encodeSchema(resource().schema)),
    listResourceSchemas: encodeTypesByName(provider.resources, (resource) => wire.encodeSchema(resource().list.schema)),
    dataSourceSchemas: encodeTypesByName(provider.dataSources, (source) => wire.encodeSchema(source.schema)),
    serverCapabilities: { planDestroy: true, getProviderSchemaOptional: true, moveResourceState: true },
  };
}

export function getResourceIdentitySchemas(
  _: unknown,
  { provider }: HandlerContext,
): proto.GetResourceIdentitySchemas_Response {
  return {
    identitySchemas: encodeTypesByName(provider.resources, (resource) => wire.encodeIdentitySchema(resource())),
  };
}

export function validateProviderConfig(
  { config }: proto.ValidateProviderConfig_Request,
  { provider, call }: HandlerContext,
): object {
  validateConfig(provider, wire.decodeConfig(provider.schema.attributes, config), call);
  return {};
}

export function validateResourceConfig(request: proto.ValidateResourceConfig_Request, context: HandlerContext): object {
  const resource = getManagedResource(context, request.typeName);
  const { attributes } = resource.schema;
  const config = wire.decodeConfig(attributes, request.config);
  if (!request.clientCapabilities?.writeOnlyAttributesAllowed)
    rejectWriteOnlyAttributes(attributes, config, context.call);
  validateConfig(resource, config, context.call);
  return {};
}

export function validateDataResourceConfig(
  request: proto.ValidateDataResourceConfig_Request,
  context: HandlerContext,
): object {
  const source = getTypeByName(context.provider.dataSources, request.typeName);
  validateConfig(source, wire.decodeConfig(source.schema.attributes, request.config), context.call);
  return {};
}

export function validateListResourceConfig(
  request: proto.ValidateListResourceConfig_Request,
  context: HandlerContext,
): object {
  const { list } = getManagedResource(context, request.typeName);
  validateConfig(list, wire.decodeConfig(list.schema.attributes, request.config), context.call);
  return {};
}

export async function configureProvider(
  { config }: proto.ConfigureProvider_Request,
  { provider, call }: HandlerContext,
): Promise<object> {
  await provider.configure(wire.decodeConfig(provider.schema.attributes, config), call);
  return {};
}

export async function upgradeResourceState(
  request: proto.UpgradeResourceState_Request,
  context: HandlerContext,
): Promise<proto.UpgradeResourceState_Response> {
  const resource = getManagedResource(context, request.typeName);
  const stored = wire.decodeStored(resource, request.rawState);
  if (stored) await resource.onStateLoaded(stored.state);
  return { upgradedState: wire.encodeStored(resource, stored).state };
}

export async function readResource(
  request: proto.ReadResource_Request,
  context: HandlerContext,
): Promise<proto.ReadResource_Response> {
  const resource = getManagedResource(context, request.typeName);
  const prior = wire.decodeStored(resource, request.currentState, request.private);
  const encoded = wire.encodeStored(resource, prior && (await resource.read(prior, context.call)));
  return { newState: encoded.state, private: encoded.private, newIdentity: encoded.identity };
}

export async function planResourceChange(
  request: proto.PlanResourceChange_Request,
  context: HandlerContext,
): Promise<proto.PlanResourceChange_Response> {
  const resource = getManagedResource(context, request.typeName);
  const prior = wire.decodeStored(resource, request.priorState, request.priorPrivate);
  const config = wire.decodeObject(resource.schema.attributes, request.config);
  if (prior && !config) resource.planDelete(prior, context.call);
  const plan =
    config &&
    (await (prior
      ? resource.planUpdate(config, prior, context.call)
      : resource.planCreate(config, Buffer.from(request.priorPrivate ?? []).toString(), context.call)));
  const encoded = wire.encodeStored(resource, plan && { state: plan.planned, private: plan.private });
  return {
    plannedState: encoded.state,
    plannedIdentity: encoded.identity,
    requiresReplace: plan?.replace?.map(wire.encodePath),
    // This flag, intended for the legacy Go SDK, makes the CLI accept a plan that differs from the configuration. It is
    // the only way to plan a number that the wire format cannot round-trip.
    legacyTypeSystem: config !== null && hasNonRoundTripNumber(config),
    plannedPrivate: encoded.private ?? request.priorPrivate,
  };
}

export async function applyResourceChange(
  request: proto.ApplyResourceChange_Request,
  context: HandlerContext,
): Promise<proto.ApplyResourceChange_Response> {
  const resource = getManagedResource(context, request.typeName);
  const { attributes } = resource.schema;
  const prior = wire.decodeStored(resource, request.priorState, request.plannedPrivate);
  const planned = wire.decodeObject(attributes, request.plannedState);
  const config = wire.decodeConfig(attributes, request.config);
  const plannedWithWriteOnly =
    planned && mapValues(planned, (value, name) => (attributes[name]?.writeOnly ? (config[name] ?? null) : value));

  let stored: StoredResource | null;
  if (!plannedWithWriteOnly) stored = prior && (await resource.delete(prior, context.call));
  else
    stored = await (prior
      ? resource.update(plannedWithWriteOnly, prior, context.call)
      : resource.create(plannedWithWriteOnly, context.call));
  const encoded = wire.encodeStored(resource, stored);
  return { newState: encoded.state, private: encoded.private, newIdentity: encoded.identity };
}

export async function importResourceState(
  { typeName, id = "", identity }: proto.ImportResourceState_Request,
  context: HandlerContext,
): Promise<proto.ImportResourceState_Response> {
  const resource = getManagedResource(context, typeName);
  const target = wire.decodeObject(wire.getIdentityAttributes(resource), identity?.identityData) ?? id;
  const stored = await resource.import(target, context.call);
  return { importedResources: [{ typeName, ...wire.encodeStored(resource, stored) }] };
}

export async function moveResourceState(
  request: proto.MoveResourceState_Request,
  context: HandlerContext,
): Promise<proto.MoveResourceState_Response> {
  const { sourceTypeName = "", sourceProviderAddress = "", sourceSchemaVersion = 0 } = request;
  // OpenTofu sends only the last part of the address.
  const sourceResource =
    sourceProviderAddress.split("/").at(-1) === context.provider.name &&
    context.provider.resources.get(sourceTypeName)?.();
  const isReadable = sourceResource && sourceSchemaVersion <= (sourceResource.schema.version ?? 0);
  const source = isReadable && wire.decodeStored(sourceResource, request.sourceState, request.sourcePrivate);
  if (!source) {
    const values = {
      typeName: sourceTypeName,
      schemaVersion: sourceSchemaVersion,
      providerAddress: sourceProviderAddress,
    };
    throw new DiagnosticError(renderDiagnostic(PLUGIN_PROTOCOL_DIAGNOSTICS, "move_source_unsupported", values));
  }
  const target = getManagedResource(context, request.targetTypeName);
  const encoded = wire.encodeStored(target, await target.moveFrom(sourceTypeName, source, context.call));
  return { targetState: encoded.state, targetPrivate: encoded.private, targetIdentity: encoded.identity };
}

export async function readDataSource(
  request: proto.ReadDataSource_Request,
  context: HandlerContext,
): Promise<proto.ReadDataSource_Response> {
  const source = getTypeByName(context.provider.dataSources, request.typeName);
  const { attributes } = source.schema;
  return {
    state: wire.encodeObject(
      attributes,
      await source.read(wire.decodeConfig(attributes, request.config), context.call),
    ),
  };
}

export async function* listResource(
  request: proto.ListResource_Request,
  context: HandlerContext,
): AsyncIterable<proto.ListResource_Event> {
  const resource = getManagedResource(context, request.typeName);
  const config = wire.decodeConfig(resource.list.schema.attributes, request.config);
  let remainingCount = request.limit || Infinity;
  for await (const { displayName, state } of resource.list.listItems(config, context.call)) {
    const encoded = wire.encodeStored(resource, { state, private: "" });
    yield {
      displayName,
      identity: encoded.identity,
      resourceObject: request.includeResourceObject ? encoded.state : undefined,
    };
    if (--remainingCount === 0) return;
  }
}

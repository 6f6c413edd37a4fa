// Builds state for a Resource that this resource type did not create: for an import, a query or a `moved` block.
import { parseResourceId } from "../../schemas/grammar";
import type { Resource } from "../../src/client/model";
import { toStoredApi, type ProtocolCapabilities } from "../../src/client/protocols/capabilities";
import { type Call, type StoredResource, type ValueObject } from "../../src/plugin-protocol";
import { removeDefaults } from "../../src/forms/normalize";
import { mapValues } from "../../src/json";
import { throwDiagnostic } from "../diagnostics";
import { runWithDiagnostics, quoteString } from "../diagnostics/from-error";
import { formatResourceName } from "../diagnostics/resource-name";
import { commonAttributes, type CommonAttributes, type CommonState } from "../resource-types/attributes";
import { readResourceById } from "../session/read-by-id";
import type { ResourceContext } from "./context";
import { buildPrivateStateAfterImport } from "./state/private-state";
import { toReportedAttributes } from "./state/reported-attributes";
import { filterAfterImport } from "./state/secret-leaks";

export async function importResource(
  context: ResourceContext,
  id: string,
  call: Call,
): Promise<StoredResource<CommonAttributes>> {
  const { space, identifier } = parseResourceId(id) ?? throwDiagnostic("invalid_import_id", {});
  const { cli } = context.session;
  const { host } = context.session.hostClients;
  const subject = id.trim();
  const resource =
    (await runWithDiagnostics({ verb: "import", subject }, () =>
      readResourceById(context.session, { space, identifier }, call),
    )) ?? throwDiagnostic("import_not_found", { resource: subject });

  const protocol = await host.getProtocol(call);
  const { state, omitted: omittedPointers } = buildImportedState(context, resource, protocol, call);
  context.importCache.put(resource);
  context.uidOwnership.recordImport(resource);
  await cli.journal.markImported(resource);
  // `isImportBlock` only lets later plans skip the configuration comparison that the current plan performs.
  const isImportBlock = cli.commandLine.name === "plan" || cli.commandLine.name === "apply";
  const api = toStoredApi(protocol);
  return { state, private: buildPrivateStateAfterImport({ api, isImportBlock, omitted: omittedPointers }) };
}

/** Builds the state of a Resource to which no configuration has been applied. */
export function buildImportedState(
  context: ResourceContext,
  remoteResource: Resource,
  { normalizesSpecs }: ProtocolCapabilities,
  call: Call,
): { state: CommonState; omitted: string[] } {
  // A normalizing Host adds every default. In state, each would be a change against a configuration that omits it.
  const definition = normalizesSpecs ? context.catalog.findByUrl(remoteResource.form) : undefined;
  const spec = definition ? removeDefaults(definition, remoteResource.spec) : remoteResource.spec;
  const { resource, omittedPointers } = filterAfterImport(context, { ...remoteResource, spec }, call);
  const { uid, space, name } = resource;
  const nullAttributes = mapValues(commonAttributes, () => null) as CommonState;
  return {
    state: {
      ...nullAttributes,
      ...toAttributes(context, resource),
      ...toReportedAttributes(context.type, resource),
      uid,
      space,
      name,
    },
    omitted: omittedPointers,
  };
}

/** Converts the Resource's Form and spec to attributes. Fails if the resource type cannot represent either. */
export function toAttributes(
  { type, catalog }: ResourceContext,
  resource: Pick<Resource, "uid" | "space" | "name" | "form" | "spec">,
): ValueObject {
  const form = type.toFormAttributeValue(resource.form);
  if (form === undefined) {
    if (!type.forms) throwDiagnostic("moved_form_undefined", { resource: formatResourceName(resource) });
    const supportedForms = type.forms.map(({ url }) => `  ${url}`).join("\n");
    throwDiagnostic("form_type_mismatch", {
      resource: formatResourceName(resource),
      form: quoteString(resource.form),
      typeName: type.name,
      supportedForms,
    });
  }
  const { values, typeMismatches } = type.getSpecMapping(catalog.findByUrl(resource.form)).toAttributes(resource.spec);
  if (typeMismatches.length === 0) return { ...values, [type.formAttribute]: form };
  return throwDiagnostic("spec_type_mismatch", {
    resource: formatResourceName(resource),
    typeName: type.name,
    pointers: typeMismatches.map(quoteString).join(", "),
  });
}

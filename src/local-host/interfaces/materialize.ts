// Turns a Form's Interface descriptors into the declarations of one Resource.
import { createHash } from "node:crypto";
import type { Resource } from "../../../schemas/host-api-v2";
import { findForbiddenMember, type FormDefinition, type InterfaceDescriptor } from "../../forms";
import { isPortableSource, resolveInputs, type InputSources } from "../../forms/interface-inputs";
import { listMismatchedPointers } from "../../forms/readiness";
import { stringifyJson } from "../../json";
import { BackendFailure, type Observation } from "../backends/backend";
import { buildPublicUrl } from "../backends/publishing";
import type { HostContext } from "../context";
import type { StoredDeclaration } from "../storage/declarations";

type DeclarationContext = Pick<HostContext, "rules" | "catalog" | "contentOrigin">;

/**
 * Throws a `BackendFailure` if a required Interface has an input with an unsupported `source`. It is called before the
 * backend runs, so the Operation fails with effect `none`.
 */
export function assertInterfacesResolvable({ rules, catalog }: HostContext, { form }: Resource): void {
  if (!rules.materializesInterfaces) return;
  for (const descriptor of catalog.findByUrl(form)?.interfaces?.filter(({ required }) => required) ?? []) {
    const unsupportedInput = descriptor.inputs?.find(({ source }) => !isPortableSource(source));
    if (unsupportedInput)
      throw createInterfaceFailure(
        descriptor,
        `this Host does not support the source "${unsupportedInput.source}"`,
        "none",
      );
  }
}

/**
 * Builds the declarations of `resource`, or none if it is not ready. An optional declaration that cannot be resolved is
 * omitted; a required one throws a `BackendFailure`.
 */
export function materializeDeclarations(
  { rules, catalog, contentOrigin }: DeclarationContext,
  resource: Resource,
  observation: Observation,
): StoredDeclaration[] {
  const definition = catalog.findByUrl(resource.form);
  if (!rules.materializesInterfaces || !definition?.interfaces) return [];
  const { output, observed, resourceUri = buildPublicUrl(contentOrigin, resource) } = observation;

  const declarations = definition.interfaces.flatMap((descriptor): StoredDeclaration[] => {
    const values = resolveValues(descriptor, { output, resourceUri });
    if (typeof values === "string") {
      if (descriptor.required) throw createInterfaceFailure(descriptor, values, "partial");
      return [];
    }
    const { name, version, document = {}, resourceUriInput } = descriptor;
    const declaration = { name, version, document, values, resourceUri: resourceUriInput && resourceUri };
    return [
      { ...declaration, resource: { kind: definition.kind, name: resource.name }, form: buildFormIdentity(definition) },
    ];
  });
  return listMismatchedPointers(observed, definition.ready?.when ?? {}).length === 0 ? declarations : [];
}

/** Returns the resolved input values of `descriptor`, or a string with the reason why they cannot be resolved. */
function resolveValues(descriptor: InterfaceDescriptor, sources: InputSources): StoredDeclaration["values"] | string {
  const result = resolveInputs(descriptor, sources);
  if (result.unresolved) return `its input "${result.unresolved.name}" does not resolve`;
  const isAllowed = findForbiddenMember(result.values) === undefined;
  return isAllowed ? result.values : "its values have a member that the data-only policy forbids";
}

/** Rebuilds the stored declarations of `resource` after its readiness or its Form's descriptors have changed. */
export function refreshDeclarations(
  context: DeclarationContext & Pick<HostContext, "store">,
  resource: Resource,
): void {
  try {
    context.store.declarations.replace(resource, materializeDeclarations(context, resource, resource));
  } catch (error) {
    // An unresolvable required declaration is ignored here. It fails the Resource's next Operation.
    if (!(error instanceof BackendFailure)) throw error;
  }
}

/** Runs at startup to add declarations for Resources that were stored before their Form had any Interface. */
export function backfillDeclarations(context: HostContext): void {
  const { catalog, store } = context;
  store.transaction(() => {
    for (const { url } of catalog.all.filter(({ interfaces }) => interfaces?.length))
      for (const uid of store.declarations.findUidsWithoutDeclarations(url)) {
        const resource = store.resources.require(uid);
        if (resource.observedGeneration > 0) refreshDeclarations(context, resource);
      }
  });
}

function buildFormIdentity(definition: FormDefinition): StoredDeclaration["form"] {
  const computeDigest = (value: unknown): string =>
    `sha256:${createHash("sha256").update(stringifyJson(value)).digest("hex")}`;
  const { kind, version, spec } = definition;
  return {
    formRef: { kind, definitionVersion: version, schemaDigest: computeDigest(spec) },
    packageDigest: computeDigest(definition),
  };
}

function createInterfaceFailure(
  { name, version }: InterfaceDescriptor,
  reason: string,
  effect: "none" | "partial",
): BackendFailure {
  const message = `The required Interface ${name}@${version} cannot be declared: ${reason}.`;
  return new BackendFailure("interface_unavailable", message, effect);
}

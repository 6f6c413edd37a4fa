// Builds the declarations of one Takoform v1 Resource: from its Form's descriptors, and from its Interface URLs.
import type { DeclarationIdentity } from "../../../schemas/interface-api";
import type { InterfaceDefinition } from "../../../schemas/interface-definition";
import type { FormCatalog, InterfaceDescriptor } from "../../forms";
import { builtinInterfaces } from "../../forms/builtin-interfaces";
import { findForbiddenMember } from "../../forms/data-only";
import { listMismatchedPointers } from "../../forms/readiness";
import { formatPointer, getOwnProperty, type JsonObject } from "../../json";
import type { Connection } from "../connection";
import type { Resource } from "../model";
import { InterfaceError } from "./error";
import { containsRecordId, hasIdMember, listRecordIds } from "./record-ids";
import { createUnresolvedInputError, resolveDescriptor } from "./resolve-descriptor";
import { describeInterface } from "./selector";
import { checkDeclaration, createInvalidDeclarationError, type DeclarationResult } from "./source";
import { deriveKind, toInterfaceIdentity } from "./url-segments";

/** The kind of a Resource whose Form has neither a definition nor a name in its URL. */
const FALLBACK_KIND = "Resource";

export class ResourceProjector {
  constructor(
    private readonly catalog: FormCatalog,
    private readonly connection: Pick<Connection, "secrets" | "tokens">,
  ) {}

  getKind(formUrl: string): string {
    return this.#findKind(formUrl) ?? FALLBACK_KIND;
  }

  projectDescriptor(resource: Resource, descriptor: InterfaceDescriptor): DeclarationResult {
    const { form, name, output } = resource;
    const reference = { kind: this.getKind(form), name };
    const result = resolveDescriptor(replaceResourceUriInputs(descriptor), reference, output, this.connection.secrets);
    return this.#rejectLeaks(result, resource);
  }

  /** Returns the declaration of the Interface `url`, or none if its contract excludes this Resource. */
  projectUrl(resource: Resource, url: string): DeclarationResult[] {
    const definition = builtinInterfaces.find((candidate) => candidate.url === url);
    if (meetsConditions(resource.spec, definition?.notProvidedWhen)) return [];
    const identity = {
      ...toInterfaceIdentity(url),
      resource: { kind: this.getKind(resource.form), name: resource.name },
    };
    return [this.#rejectLeaks(this.#buildResult(identity, resource, definition), resource)];
  }

  #findKind(formUrl: string): string | undefined {
    return this.catalog.findByUrl(formUrl)?.kind ?? deriveKind(formUrl);
  }

  #buildResult(
    identity: DeclarationIdentity,
    resource: Resource,
    definition: InterfaceDefinition | undefined,
  ): DeclarationResult {
    const { name, form, observed, output } = resource;
    if (meetsConditions(observed, definition?.absentWhen)) {
      const message = `The Host has the Resource ${name}, but reports that the entity behind it does not exist.`;
      return { identity, error: new InterfaceError("entity_absent", message) };
    }
    const missingMember = definition?.outputMembers.find((member) => getOwnProperty(output, member) === undefined);
    if (missingMember !== undefined) {
      const input = { name: missingMember, source: "output", pointer: formatPointer([missingMember]) };
      return { identity, error: createUnresolvedInputError(input) };
    }
    const members = definition?.outputMembers ?? listPublicMembers(resource);
    const values = Object.fromEntries(Object.entries(output).filter(([member]) => members.includes(member)));
    const kind = this.#findKind(form);
    const formIdentity = kind === undefined ? undefined : { formRef: { kind } };
    return checkDeclaration({ ...identity, document: {}, values, form: formIdentity }, this.connection.secrets);
  }

  /** Replaces `result` with an error if its identity contains the token, or if a value contains a record id. */
  #rejectLeaks(result: DeclarationResult, resource: Resource): DeclarationResult {
    const { secrets, tokens } = this.connection;
    const { identity, declaration } = result;
    if (identity && tokens.matches(describeInterface(identity)))
      return { identity: undefined, error: createInvalidDeclarationError("its identity contains the token", secrets) };
    const recordIds = listRecordIds(resource);
    const [member] =
      Object.entries(declaration?.values ?? {}).find(([, value]) => containsRecordId(value, recordIds)) ?? [];
    if (member === undefined) return result;
    const reason = `the member ${formatPointer([member])} in values contains a UID or another id of a Host record`;
    return { identity, error: createInvalidDeclarationError(reason, secrets) };
  }
}

/** Takoform v1 has no OAuth resource URI, and a client must not invent an audience. So such an input is null. */
function replaceResourceUriInputs({ inputs = [], ...descriptor }: InterfaceDescriptor): InterfaceDescriptor {
  return {
    ...descriptor,
    inputs: inputs.map((input) =>
      input.source === "resource_uri" ? { name: input.name, source: "literal", value: null } : input,
    ),
  };
}

function meetsConditions(document: JsonObject, conditions: JsonObject | undefined): boolean {
  return conditions !== undefined && listMismatchedPointers(document, conditions).length === 0;
}

/** Returns the names of the `output` members that pass the data-only policy and contain no id. */
function listPublicMembers(resource: Resource): string[] {
  const recordIds = listRecordIds(resource);
  return Object.entries(resource.output).flatMap(([name, value]) => {
    const member = { [name]: value };
    return findForbiddenMember(member) !== undefined || hasIdMember(member) || containsRecordId(member, recordIds)
      ? []
      : name;
  });
}

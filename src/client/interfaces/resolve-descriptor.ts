// Derives a declaration from a descriptor in a Form definition and a Resource's `output`, on either protocol.
import type { DeclarationIdentity } from "../../../schemas/interface-api";
import type { FormCatalog, FormDefinition, InterfaceDescriptor, InterfaceInput } from "../../forms";
import { resolveInputs } from "../../forms/interface-inputs";
import type { JsonObject } from "../../json";
import type { Secrets } from "../../secrets/secrets";
import type { Resource } from "../model";
import { InterfaceError } from "./error";
import { matchesInterface, type InterfaceFilter } from "./selector";
import { parseDeclaration, type DeclarationResult } from "./source";

export function findDeclaringForms(catalog: FormCatalog, filter: InterfaceFilter): FormDefinition[] {
  return catalog.all.filter(({ interfaces }) => interfaces?.some((descriptor) => matchesInterface(filter, descriptor)));
}

export function resolveDescriptor(
  descriptor: InterfaceDescriptor,
  resource: DeclarationIdentity["resource"],
  output: JsonObject,
  secrets: Secrets,
): DeclarationResult {
  const { name, version, document = {} } = descriptor;
  const identity = { name, version, resource };
  const result = resolveInputs(descriptor, { output });
  if (result.unresolved) return { identity, error: createUnresolvedInputError(result.unresolved) };
  return parseDeclaration({ ...identity, document, ...result, form: { formRef: { kind: resource.kind } } }, secrets);
}

export function isObserved({ observedGeneration }: Resource): boolean {
  return observedGeneration > 0;
}

export function createNotObservedError({ name, phase }: Resource): InterfaceError {
  const cause = phase === "error" ? "its create has failed" : "its create has not finished";
  return new InterfaceError("not_observed", `${name} declares no Interface yet, because ${cause}.`);
}

export function createUnresolvedInputError({ name, source, pointer = "" }: InterfaceInput): InterfaceError {
  const messagePrefix = `The Interface's input "${name}" cannot be resolved`;
  return source === "output"
    ? new InterfaceError("missing_output", `${messagePrefix}: the Resource's output has no value at ${pointer}.`)
    : new InterfaceError(
        "needs_host",
        `${messagePrefix}: only a Host with Interface routes has the source "${source}".`,
      );
}

import type { Offering, Support } from "../../../schemas/host-api-v2";
import { isExactUrl } from "../../../schemas/grammar";
import { getOwnProperty } from "../../json";
import { validatePrivateInputs, type FormDefinition } from "../../forms";
import type { HostContext } from "../context";

/** Returns the definition of `form` if this Host can create and update its Resources, otherwise `undefined`. */
export function findSupportedDefinition(
  { rules, catalog, backends, config, interfaceApis }: HostContext,
  form: string,
): FormDefinition | undefined {
  const definition = backends.has(form) ? catalog.findByUrl(form) : undefined;
  if (definition?.protocols?.includes(rules.api) === false) return undefined;
  if (rules.requiresExactUrls && !isExactUrl(form)) return undefined;
  const lacksInterfaceRoutes = rules.materializesInterfaces && interfaceApis.length === 0;
  if (lacksInterfaceRoutes && definition?.interfaces?.some(({ required }) => required)) return undefined;
  if (!definition || config.capabilities.privateInputs) return definition;
  const alwaysNeedsSecrets = validatePrivateInputs(definition, {}, undefined, "create").length > 0;
  return alwaysNeedsSecrets ? undefined : definition;
}

export function listSupportedDefinitions(context: HostContext): FormDefinition[] {
  return [...context.backends.keys()].flatMap((form) => findSupportedDefinition(context, form) ?? []);
}

export function supportsUpdates({ rules }: HostContext, { immutable, privateInputs }: FormDefinition): boolean {
  return !rules.rejectsUpdatesOfImmutableForms || !immutable?.includes("") || !!privateInputs?.rotate;
}

/** Returns the URLs of the Interfaces that the Form provides, in ascending order. */
export function listInterfaceUrls({ config }: HostContext, { url, kind }: FormDefinition): string[] {
  return [...new Set(getOwnProperty(config.interfaces, url) ?? getOwnProperty(config.interfaces, kind))].sort();
}

export function listFormsProviding(context: HostContext, interfaceUrl: string): string[] {
  return listSupportedDefinitions(context)
    .filter((definition) => listInterfaceUrls(context, definition).includes(interfaceUrl))
    .map(({ url }) => url);
}

export function getFormSupport(context: HostContext, form: string): Support {
  const definition = findSupportedDefinition(context, form);
  return {
    form,
    supported: definition !== undefined,
    operations: definition ? ["create", "read", "update", "delete"] : [],
    privateInputs: context.config.capabilities.privateInputs && definition?.privateInputs !== undefined,
  };
}

/** Returns the Offerings for `form` and `space`. */
export function listAvailableOfferings(context: HostContext, form: string, space: string): Offering[] {
  if (!findSupportedDefinition(context, form)) return [];
  return context.config.offerings
    .filter((offering) => (offering.form ?? form) === form && (offering.spaces?.includes(space) ?? true))
    .map(({ id, revision, label = id, description, termsUrl }) => ({
      id,
      revision,
      form,
      label,
      description,
      termsUrl,
    }));
}

// A Resource's secrets are the private inputs last committed for it. An update without `privateInputs` keeps them.
import type { Resource, Update } from "../../../schemas/host-api-v2";
import { validatePrivateInputs, applyDefaults, type FormDefinition } from "../../forms";
import { isJsonEqual, stringifyJson, getValueAtPointer, type JsonObject } from "../../json";
import type { Secrets } from "../backends/backend";
import type { HostContext } from "../context";
import { ApiError } from "../errors";

const VAULT_PURPOSE = "private inputs";

/** A sealed value that never decrypts. It marks secrets that the Host accepted but can no longer read. */
export const UNREADABLE_SEALED_VALUE = "";

export function sealSecrets({ vault }: HostContext, secrets: Secrets): string {
  return vault.seal(VAULT_PURPOSE, stringifyJson(secrets));
}

/** Returns the decrypted secrets, `{}` if `sealed` is null, or `undefined` if decryption fails. */
export function unsealSecrets({ vault }: HostContext, sealed: string | null): Secrets | undefined {
  const text = sealed === null ? "{}" : vault.unseal(VAULT_PURPOSE, sealed);
  return text === undefined ? undefined : (JSON.parse(text) as Secrets);
}

/** Returns the secrets of the Resource, or the `staged` ones if an Operation has them. */
export function loadSecrets(context: HostContext, { uid, form, spec }: Resource, staged?: string): Secrets | undefined {
  const storedSecrets = unsealSecrets(context, staged ?? context.store.resources.getSealedSecrets(uid));
  return storedSecrets && selectDeclaredSecrets(context.catalog.findByUrl(form), spec, storedSecrets);
}

/** Returns the `secrets` that `definition` or `spec` names. Removing a name from `spec` thus removes that secret. */
function selectDeclaredSecrets(definition: FormDefinition | undefined, spec: JsonObject, secrets: Secrets): Secrets {
  const { required = [], optional = [], listedAt } = definition?.privateInputs ?? {};
  const listedNames =
    definition && listedAt !== undefined ? getValueAtPointer(applyDefaults(definition, spec), listedAt) : [];
  const names = [...required, ...optional, listedNames].flat();
  return Object.fromEntries(Object.entries(secrets).filter(([name]) => names.includes(name)));
}

export function assertPrivateInputsValid(
  { config }: HostContext,
  definition: FormDefinition,
  { spec, privateInputs }: Update,
  action: "create" | "update",
): void {
  if (privateInputs && !definition.privateInputs) {
    throw new ApiError("capability_required", "This Form accepts no private inputs.");
  }
  const violations = validatePrivateInputs(definition, spec, privateInputs, action);
  if (!config.capabilities.privateInputs && (privateInputs || violations.length > 0)) {
    throw new ApiError("capability_required", "Private inputs are disabled on this Host.");
  }
  if (violations.length > 0) throw new ApiError("invalid_spec", violations.join(" "));
}

export function assertSecretsUpdatable(
  context: HostContext,
  definition: FormDefinition,
  current: Resource,
  { spec, privateInputs: requestInputs }: Update,
): void {
  const storedSecrets = loadSecrets(context, current);
  if (requestInputs) {
    if (!storedSecrets || definition.privateInputs?.rotate || isJsonEqual(storedSecrets, requestInputs)) return;
    throw new ApiError("invalid_spec", "This Form's private inputs cannot change. Other values need a new Resource.");
  }
  // Continuing without the stored secrets could, for example, remove a site's password protection.
  if (!storedSecrets)
    throw new ApiError("invalid_spec", "The Host cannot decrypt the stored private inputs. Send them again.");
  const violations = validatePrivateInputs(
    definition,
    spec,
    selectDeclaredSecrets(definition, spec, storedSecrets),
    "create",
  );
  if (violations.length > 0) throw new ApiError("invalid_spec", `${violations.join(" ")} Send all private inputs.`);
}

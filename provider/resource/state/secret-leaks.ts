// Keeps secrets that the Host returns in a managed resource's spec, `observed` or `output` out of state, and keeps the
// resulting gaps out of requests. The session's secret guard detects the secrets.
import type { Resource } from "../../../src/client/model";
import { type Call, UNKNOWN } from "../../../src/plugin-protocol";
import { isPointerWithin, listLeafValues, stringifyJson, getValueAtPointer } from "../../../src/json";
import { throwDiagnostic } from "../../diagnostics";
import { formatResourceName } from "../../diagnostics/resource-name";
import type { ResourceContext } from "../context";
import { shouldRotatePrivateInputs, type DesiredState } from "./desired-state";
import { isSpecOutdated, type PriorState } from "./prior-state";
import { isInSpec } from "./private-state";
import {
  getResultDocuments,
  listChangedResultPointers,
  listResultMembers,
  type ResultDocuments,
} from "./result-documents";

interface FilteredResource {
  resource: Resource;
  /** Pointers into `{ spec, observed, output }` at which a secret was removed. */
  omittedPointers: string[];
}

export function filterAfterImport(
  { session }: ResourceContext,
  remoteResource: Resource,
  call: Call,
): FilteredResource {
  const { secretGuard } = session.hostClients;
  const { spec, observed, output } = remoteResource;
  const { documents, omitted } = secretGuard.filter({ spec, observed, output });
  secretGuard.warnOnce(formatResourceName(remoteResource), omitted, call);
  return { resource: { ...remoteResource, ...documents }, omittedPointers: omitted };
}

/**
 * Removes secrets from a refreshed Resource and warns about them. `changedPointers` lists the result members that the
 * next plan must scan for private inputs, which Terraform does not pass to a refresh.
 */
export function filterAfterRefresh(
  context: ResourceContext,
  prior: PriorState,
  remoteResource: Resource,
  call: Call,
): FilteredResource & { changedPointers: string[] } {
  const { resource, omittedPointers } = filterRemoteResource(context, prior, remoteResource);
  context.session.hostClients.secretGuard.warnOnce(formatResourceName(prior), omittedPointers, call);
  const changedPointers = prior.privateState.secrets
    ? listChangedResultPointers(getResultDocuments(prior.state), resource)
    : [];
  return { resource, omittedPointers, changedPointers };
}

/** Removes secrets without a warning. The returned spec is empty if the spec in state is current and complete. */
export function filterRemoteResource(
  { session }: ResourceContext,
  prior: PriorState,
  remoteResource: Resource,
): FilteredResource {
  const { spec, observed, output } = remoteResource;
  const needsSpec = isSpecOutdated(prior, remoteResource) || getLeakedSpecPointers(prior).length > 0;
  const { documents, omitted } = session.hostClients.secretGuard.filter(
    { spec: needsSpec ? spec : {}, observed, output },
    {
      leakedSecretPointers: getLeakedResultPointers(prior),
      isConfigured: (pointer, text) => getValueAtPointer({ spec: prior.spec }, pointer) === text,
    },
  );
  return { resource: { ...remoteResource, ...documents }, omittedPointers: omitted };
}

interface FilteredResults {
  results: ResultDocuments;
  omittedPointers: string[];
  /** Whether the results were scanned for every secret that the Host stores, which supersedes earlier scans. */
  isFullyScanned: boolean;
}

/** Removes secrets from the results of a create or update, and warns about them. */
export function filterAfterApply(
  { session }: ResourceContext,
  desired: DesiredState,
  prior: PriorState | undefined,
  { resourceName, observed, output }: ResultDocuments & { resourceName: string },
  call: Call,
): FilteredResults {
  const { secretGuard } = session.hostClients;
  const isFullyScanned = !prior?.hasSecrets || shouldRotatePrivateInputs(desired, prior);
  const { documents, omitted } = secretGuard.filter(
    { observed, output },
    {
      privateInputs: listSecretInputs(desired, prior),
      leakedSecretPointers: isFullyScanned ? [] : getLeakedResultPointers(prior),
    },
  );
  secretGuard.warnOnce(`${resourceName} after the apply`, omitted, call);
  return { results: documents, omittedPointers: omitted, isFullyScanned };
}

/** Fails the plan if it could send a redacted or incomplete value. Otherwise warns about the values that state omits. */
export function checkPlan(
  context: ResourceContext,
  desired: DesiredState,
  prior: PriorState,
  { isReplacement, willChangeRemote }: { isReplacement: boolean; willChangeRemote: boolean },
  call: Call,
): void {
  const { session } = context;
  // A phase other than `idle` means that the last Operation failed or may still fail, so the spec is sent again.
  assertNoRedactedValues(context, desired, prior, isReplacement || willChangeRemote || prior.phase !== "idle");
  if (!isReplacement && !session.isOffline)
    session.hostClients.secretGuard.warnOnce(formatResourceName(prior), prior.privateState.omitted ?? [], call);
}

/** Only an apply can remove a leaked secret from state, or restore an omitted member that a rotation has made safe. */
export function shouldFilterResultsAgain(context: ResourceContext, desired: DesiredState, prior: PriorState): boolean {
  return (
    hasLeakedSecretInState(context, desired, prior) ||
    (shouldRotatePrivateInputs(desired, prior) && getLeakedResultPointers(prior).length > 0)
  );
}

export function getLeakedSpecPointers({ privateState }: PriorState): string[] {
  return privateState.omitted?.filter(isInSpec) ?? [];
}

function getLeakedResultPointers({ privateState }: PriorState): string[] {
  return privateState.omitted?.filter((pointer) => !isInSpec(pointer)) ?? [];
}

/**
 * Returns the private input values to treat as secrets. A value (a user name, for example) is not a secret if it also
 * occurs in the configured names or spec, or in a result member in state that has already been scanned for secrets.
 */
function listSecretInputs({ config, spec, privateInputs }: DesiredState, prior?: PriorState): string[] {
  if (privateInputs === undefined || privateInputs === UNKNOWN) return [];
  const { unsearched: unscannedPointers = [] } = prior?.privateState ?? {};
  const scannedMembers = (prior ? listResultMembers(getResultDocuments(prior.state)) : []).filter(
    ([pointer]) => !unscannedPointers.some((unscannedPointer) => isPointerWithin(pointer, unscannedPointer)),
  );
  const names = [config.name, config.name_prefix, config.space, prior?.space].filter(
    (name) => typeof name === "string",
  );
  const publicText = stringifyJson([names, spec.json, scannedMembers]);
  return Object.values(privateInputs).filter((input) => !publicText.includes(JSON.stringify(input).slice(1, -1)));
}

/** Terraform passes no private inputs to a refresh, so only the plan can detect one that a refresh stored in state. */
function hasLeakedSecretInState({ session }: ResourceContext, desired: DesiredState, prior: PriorState): boolean {
  if (!prior.privateState.unsearched || session.isOffline) return false;
  const privateInputs = listSecretInputs(desired, prior);
  return session.hostClients.secretGuard.filter(getResultDocuments(prior.state), { privateInputs }).omitted.length > 0;
}

/**
 * Fails the plan if a redaction placeholder, or a spec with an omitted value, could be sent in a request for this or
 * another resource. `willSendSpec` is true if applying the plan sends this resource's spec.
 */
function assertNoRedactedValues(
  { session }: ResourceContext,
  desired: DesiredState,
  prior: PriorState,
  willSendSpec: boolean,
): void {
  const { omitted: omittedPointers } = prior.privateState;
  if (!omittedPointers) return;
  const storedDocuments = { spec: prior.spec, ...getResultDocuments(prior.state) };
  const isRedactionPlaceholder = (pointer: string): boolean =>
    pointer.lastIndexOf("/") > 0 && getValueAtPointer(storedDocuments, pointer) !== undefined;
  if (omittedPointers.some(isRedactionPlaceholder)) {
    throwDiagnostic("redacted_value_in_state", {
      resource: formatResourceName(prior),
      pointers: omittedPointers.filter(isRedactionPlaceholder).join(", "),
    });
  }
  for (const leakedPointer of getLeakedSpecPointers(prior)) {
    const pointer = leakedPointer.slice("/spec".length);
    // If the configured value itself contains the token, sending it overwrites no hidden value on the Host.
    const configuredValues = listLeafValues(getValueAtPointer(desired.spec.json, pointer)).map(([, value]) => value);
    if (
      !session.isOffline &&
      configuredValues.some((text) => typeof text === "string" && session.hostClients.secretGuard.containsToken(text))
    )
      continue;
    if (!willSendSpec && prior.mapping.canOmit(pointer)) continue;
    const { text, path } = prior.mapping.locatePointer(pointer);
    throwDiagnostic("token_in_remote_spec", { resource: formatResourceName(prior), attribute: text }, path);
  }
}

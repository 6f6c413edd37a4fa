// Plan-time checks of a resource's references and name. Each referenced UID that exists is read at most once per
// provider process, and not at all if this plan has it in state.
import { UNKNOWN, type Call, type Unknown } from "../../../src/plugin-protocol";
import { RequestError } from "../../../src/client/errors";
import { listReferences } from "../../../src/forms/normalize";
import { RemoteResourceLookup } from "../../../src/dependencies/lookup";
import { findPermanentProblem, type ReferenceProblem, type Reference } from "../../../src/dependencies/references";
import { describeResource } from "../../../src/dependencies/format";
import { isPointerWithin } from "../../../src/json";
import { throwDiagnostic } from "../../diagnostics";
import { createConflictDiagnostic } from "../../diagnostics/dependency-conflict";
import type { ResourceContext } from "../context";
import type { DesiredState } from "../state/desired-state";
import { createDiagnosticContext } from "../conflict-diagnosis";
import type { PriorState } from "../state/prior-state";

export async function checkReferences(
  context: ResourceContext,
  { definition, mapping, spec }: DesiredState,
  space: string | Unknown,
  prior: PriorState | undefined,
  call: Call,
): Promise<void> {
  if (!definition) return;
  const priorReferences = prior ? listReferences(definition, prior.spec) : [];
  const addedReferences = listReferences(definition, spec.json).filter(
    ({ uid, pointer }) =>
      !priorReferences.some((priorReference) => priorReference.uid === uid && priorReference.pointer === pointer),
  );
  const unknownReferences = priorReferences.filter(({ pointer }) =>
    spec.unknownPointers.some((unknownPointer) => isPointerWithin(unknownPointer, pointer)),
  );
  const knownSpace = space === UNKNOWN ? undefined : space;
  const checkResults = [
    ...(await Promise.all(
      addedReferences.map(
        async (candidate) => [candidate, await findReferenceProblem(context, candidate, knownSpace, call)] as const,
      ),
    )),
    ...unknownReferences.map((candidate) => [candidate, findSuccessorProblem(context, candidate)] as const),
  ];
  const diagnosticContext = createDiagnosticContext(
    context,
    { form: definition.url, space: knownSpace ?? "", spec: spec.json },
    mapping,
  );
  for (const [reference, problem] of checkResults) {
    if (problem) call.error(createConflictDiagnostic({ kind: "reference", reference, problem }, diagnosticContext));
  }
}

async function findReferenceProblem(
  { catalog, session, plannedReferences }: ResourceContext,
  reference: Reference,
  space: string | undefined,
  { signal }: Call,
): Promise<ReferenceProblem | undefined> {
  const { host } = session.hostClients;
  const createLookup = (): RemoteResourceLookup => new RemoteResourceLookup(catalog, host, { signal });
  const { uid } = reference;
  const managedTarget = plannedReferences.findManagedResource(uid);
  if (managedTarget) return findPermanentProblem(catalog, reference, space, managedTarget);
  const lookup = plannedReferences.getRemoteLookup(createLookup);
  try {
    const target = await lookup.get(uid);
    if (target) return findPermanentProblem(catalog, reference, space, target);
    const resourceWithName =
      (space === undefined ? undefined : plannedReferences.findByName(space, uid)) ??
      (await lookup.listByName(space, uid))[0];
    if (resourceWithName) return { kind: "name", target: resourceWithName };
    // A single 404 may be spurious, so read again with an empty cache.
    const retriedTarget = await createLookup().get(uid);
    return retriedTarget ? undefined : { kind: "missing" };
  } catch (error) {
    // If the read fails, skip the check. The Host validates the reference during the apply.
    if (error instanceof RequestError) return undefined;
    throw error;
  }
}

/**
 * Checks a reference whose planned UID is unknown. Returns a problem if this plan replaces the prior target and creates
 * no Resource of a Form that the reference accepts.
 */
function findSuccessorProblem(
  { catalog, plannedReferences }: ResourceContext,
  reference: Reference,
): ReferenceProblem | undefined {
  const target = plannedReferences.findIncompatibleReplacement(reference);
  return target && findPermanentProblem(catalog, reference, undefined, target);
}

/**
 * Records a fixed name that the plan keeps or creates, and fails if a resource of another kind uses it. A second use by
 * the same kind is allowed, because it may be the replacement of the same object.
 */
export function reserveName(
  { catalog, plannedReferences }: ResourceContext,
  space: string,
  name: string,
  form: string,
): void {
  const existingResource = plannedReferences.recordName({ space, name, form });
  const [kind, existingKind] = [form, existingResource?.form ?? form].map((url) => catalog.findByUrl(url)?.kind);
  if (!existingResource || !kind || !existingKind || kind === existingKind) return;
  throwDiagnostic("duplicate_name", { name, existingResource: describeResource(catalog, existingResource) }, ["name"]);
}

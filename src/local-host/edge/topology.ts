import type { Resource } from "../../../schemas/host-api-v2";
import type { JsonObject } from "../../json";
import type { HostContext } from "../context";
import { ApiError } from "../errors";
import { refreshDeclarations } from "../interfaces/materialize";
import type { ArtifactStorage } from "../storage/artifacts";

export const EDGE_FORMS_URL_PREFIX = "https://edge.forms.takoform.com/";

export interface EdgeContext extends Pick<HostContext, "rules" | "config" | "catalog" | "store" | "contentOrigin"> {
  readonly artifacts: ArtifactStorage;
  readonly dataDir: string;
  readonly drainMs: number;
}

export interface Reference {
  resourceUid: string;
}

/** The spec properties that the simulator reads. They have already been validated against the Form's definition. */
interface SpecByKind {
  WorkerVersion: {
    worker: Reference;
    handlers: string[];
    bundle?: Reference;
    assets?: { bundle: Reference; runWorkerFirst: boolean; notFoundHandling: string };
    serviceBindings?: { resource: Reference }[];
  };
  WorkerDeployment: { worker: Reference; versions: { workerVersion: Reference; weight: number }[] };
  WorkerEndpoint: { worker: Reference };
  WorkerCustomDomain: { worker: Reference; hostname: string };
  WorkerCronTrigger: { worker: Reference; cron: string };
  QueueConsumer: { worker: Reference; queue: Reference; deadLetterQueue?: Reference };
  ActorNamespace: { worker: Reference; className: string };
  DurableWorkflow: { worker: Reference; className: string };
  SQLiteMigrationApplication: { database: Reference; migrationSet: Reference };
  Container: { image: string };
  Artifact: { artifact: { url: string; sha256: string } };
}
export type Kind = keyof SpecByKind;

export function getSpec<K extends Kind>({ spec }: Resource): SpecByKind[K] {
  return spec as unknown as SpecByKind[K];
}

export function getEdgeKind({ catalog }: EdgeContext, { form }: Resource): string | undefined {
  return form.startsWith(EDGE_FORMS_URL_PREFIX) ? catalog.findByUrl(form)?.kind : undefined;
}

/** Returns the Resources of `kind` that refer to `resourceUid`, including those still being deleted. */
export function listReferrersByKind(context: EdgeContext, { resourceUid }: Reference, kind: Kind): Resource[] {
  return context.store.resources
    .listReferrers(resourceUid)
    .filter((referrer) => getEdgeKind(context, referrer) === kind);
}

export function assertUnique(resource: Resource, existingResources: Resource[], rule: string): void {
  const conflictingResource = existingResources.find(({ uid }) => uid !== resource.uid);
  if (conflictingResource)
    throw createConflictError(
      `${rule}, and "${conflictingResource.name}" (${conflictingResource.uid}) already exists.`,
    );
}

export function createConflictError(detail: string): ApiError {
  return new ApiError("dependency_conflict", detail);
}

/** Merges `changes` into `resource.observed` after another Resource changed. Skips a Resource never observed. */
export function updateObserved(context: EdgeContext, resource: Resource, changes: JsonObject): void {
  if (resource.observedAt === null) return;
  const observed = { ...resource.observed, ...changes };
  const updatedResource = { ...resource, observed, observedAt: new Date().toISOString() };
  context.store.resources.save(updatedResource);
  refreshDeclarations(context, updatedResource);
}

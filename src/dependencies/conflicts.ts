// Derives the causes of a `dependency_conflict` from the Form definitions and the Host's Resources.
import type { Requirement } from "../../schemas/form-definition";
import type { Resource } from "../client/model";
import { normalizeSpec } from "../forms/normalize";
import { selectValues } from "../forms/rules";
import { isJsonObject, isJsonEqual, getValueAtPointer, type Json } from "../json";
import type { ResourceLookup, RemoteResourceLookup, Referrer } from "./lookup";
import {
  findPermanentProblem,
  findTransientProblem,
  listResourceReferences,
  type ReferenceProblem,
  type Reference,
  type Subject,
} from "./references";

export type DependencyConflict =
  | { kind: "reference"; reference: Reference; problem: ReferenceProblem }
  | ({ kind: "referrer" } & Referrer)
  /** `resource` has the same values at `pointers`, which the Form requires to be unique. */
  | { kind: "uniqueness_conflict"; resource: Resource; pointers: string[] }
  /** `owner` needs a Resource of the last kind in `need.path` to reference `from`. `resource` is a non-idle match. */
  | { kind: "absent"; owner: Subject; need: Requirement; from: Subject; resource: Resource | undefined }
  /** `need.path` resolves from `owner` to `reached`, which does not satisfy `need`. */
  | { kind: "unmet"; owner: Subject; need: Requirement; reached: Subject };

export async function findReferenceProblem(
  lookup: RemoteResourceLookup,
  space: string,
  reference: Reference,
): Promise<ReferenceProblem | undefined> {
  const target = await lookup.get(reference.uid);
  if (target)
    return (
      findPermanentProblem(lookup.catalog, reference, space, target) ?? findTransientProblem(lookup.catalog, target)
    );
  const [resourceWithName] = await lookup.listByName(space, reference.uid);
  return resourceWithName ? { kind: "name", target: resourceWithName } : { kind: "missing" };
}

/** Finds the conflicts of a create or update. Broken references are returned alone, as they may cause the others. */
export async function findWriteConflicts(
  lookup: RemoteResourceLookup,
  subject: Subject,
): Promise<DependencyConflict[]> {
  const referenceConflicts = await Promise.all(
    listResourceReferences(lookup.catalog, subject).map(async (reference): Promise<DependencyConflict[]> => {
      const problem = await findReferenceProblem(lookup, subject.space, reference);
      return problem ? [{ kind: "reference", reference, problem }] : [];
    }),
  );
  if (referenceConflicts.some((conflicts) => conflicts.length > 0)) return referenceConflicts.flat();

  const needsResolver = new NeedsResolver(lookup, subject);
  const owners = [subject, ...(await needsResolver.listDependents())];
  const unmetNeeds = await Promise.all(owners.map((owner) => needsResolver.findUnmetNeeds(owner)));
  return [...(await findUniquenessConflicts(lookup, subject)), ...unmetNeeds.flat()];
}

export async function findDeleteConflicts(lookup: ResourceLookup, subject: Subject): Promise<DependencyConflict[]> {
  const referrers = await lookup.listReferrers(subject);
  return referrers
    .filter(({ resource }) => resource.uid !== subject.uid)
    .map((referrer) => ({ kind: "referrer", ...referrer }));
}

const PERMANENT_PROBLEM_KINDS = ["missing", "name", "other_space", "wrong_kind", "wrong_version", "deleting"];
/** By conflict kind, the phases of the other Resource in which the conflict is about to resolve. */
const TRANSIENT_PHASES = { referrer: ["pending", "deleting"], uniqueness_conflict: ["deleting"], absent: ["pending"] };

/** Determines whether waiting will resolve all `conflicts`. `deletingUids` are those that the caller is deleting. */
export function classifyConflicts(
  conflicts: DependencyConflict[],
  deletingUids?: ReadonlySet<string>,
): "permanent" | "blocked" | "transient" | "unknown" {
  const isTransient = (conflict: DependencyConflict): boolean => {
    if (conflict.kind === "reference") return conflict.problem.kind === "busy";
    if (conflict.kind === "unmet" || !conflict.resource) return false;
    const { uid, phase } = conflict.resource;
    return (
      TRANSIENT_PHASES[conflict.kind].includes(phase) || (conflict.kind !== "absent" && deletingUids?.has(uid) === true)
    );
  };
  if (conflicts.length === 0) return "unknown";
  if (
    conflicts.some(
      (conflict) => conflict.kind === "reference" && PERMANENT_PROBLEM_KINDS.includes(conflict.problem.kind),
    )
  )
    return "permanent";
  return conflicts.every(isTransient) ? "transient" : "blocked";
}

async function findUniquenessConflicts(
  lookup: ResourceLookup,
  { uid, space, form, spec }: Subject,
): Promise<DependencyConflict[]> {
  const definition = lookup.catalog.findByUrl(form);
  const pointers = definition?.unique;
  if (!definition || !pointers) return [];
  const getUniqueKey = (resourceSpec: Subject["spec"]): Json[] =>
    pointers.map((pointer) => getValueAtPointer(normalizeSpec(definition, resourceSpec), pointer) ?? null);
  return (await lookup.listByKind(space, definition.kind))
    .filter((other) => other.uid !== uid && isJsonEqual(getUniqueKey(other.spec), getUniqueKey(spec)))
    .map((resource) => ({ kind: "uniqueness_conflict", resource, pointers }));
}

/** Resolves the paths of a Form's `needs`, as if the Host had already accepted `proposed`. */
export class NeedsResolver {
  constructor(
    private readonly lookup: ResourceLookup,
    private readonly proposed?: Subject,
  ) {}

  /** Returns the Resources that `owner` needs but does not reference. */
  async listPrerequisites(owner: Subject): Promise<Subject[]> {
    const needs = this.#getNeeds(owner).filter(({ has, sameAs }) => !has && sameAs === undefined);
    return (await Promise.all(needs.map(({ path }) => this.#resolvePath([owner], path)))).flat();
  }

  /** Returns the Resources that have a `needs` path that may pass through `proposed`. */
  async listDependents(): Promise<Subject[]> {
    const { catalog } = this.lookup;
    const { proposed } = this;
    const kind = proposed && catalog.findByUrl(proposed.form)?.kind;
    const hasPathThroughKind = (needs: Requirement[] = []): boolean =>
      needs.some(({ path }) => path.includes(kind ?? ""));
    if (!proposed || !catalog.all.some(({ needs }) => hasPathThroughKind(needs))) return [];
    const targetReads = listResourceReferences(catalog, proposed).map(({ pointer }) =>
      this.#listTargets(proposed, pointer),
    );
    const targets = (await Promise.all(targetReads)).flat();
    const referrers = (await Promise.all(targets.map((target) => this.lookup.listReferrers(target)))).flat();
    const resources = new Map(referrers.map(({ resource }) => [resource.uid, resource]));
    return [...resources.values()].filter((resource) => hasPathThroughKind(this.#getNeeds(resource)));
  }

  async findUnmetNeeds(owner: Subject): Promise<DependencyConflict[]> {
    const conflicts = await Promise.all(
      this.#getNeeds(owner).map(async (need): Promise<DependencyConflict[]> => {
        const reached = await this.#resolvePath([owner], need.path);
        if (need.has || need.sameAs !== undefined)
          return reached
            .filter((subject) => !isNeedMet(subject, need, owner))
            .map((subject) => ({ kind: "unmet", owner, need, reached: subject }));
        if (reached.some((subject) => ((subject as Resource).phase ?? "idle") === "idle")) return [];
        const origins = await this.#resolvePath([owner], need.path.slice(0, -1));
        return origins.map((from) => ({ kind: "absent", owner, need, from, resource: reached[0] as Resource }));
      }),
    );
    return conflicts.flat();
  }

  #getNeeds({ form }: Subject): Requirement[] {
    return this.lookup.catalog.findByUrl(form)?.needs ?? [];
  }

  async #resolvePath(from: Subject[], [step, ...remainingSteps]: string[]): Promise<Subject[]> {
    if (step === undefined) return from;
    const stepResults = from.map((subject) =>
      step.startsWith("/") ? this.#listTargets(subject, step) : this.#listReferrers(subject, step),
    );
    return this.#resolvePath((await Promise.all(stepResults)).flat(), remainingSteps);
  }

  async #listTargets(subject: Subject, pattern: string): Promise<Subject[]> {
    const uids = selectReferencedUids(subject, pattern);
    const targets = await Promise.all(uids.map((uid) => this.lookup.get(uid)));
    return targets.flatMap((target) => target ?? []);
  }

  async #listReferrers(target: Subject, kind: string): Promise<Subject[]> {
    const { catalog } = this.lookup;
    const { proposed } = this;
    const existingReferrers = (await this.lookup.listReferrers(target)).map(({ resource }) => resource);
    const isProposedReferrer =
      proposed && listResourceReferences(catalog, proposed).some(({ uid }) => uid === target.uid);
    return [
      ...existingReferrers.filter(({ uid }) => uid !== proposed?.uid),
      ...(isProposedReferrer ? [proposed] : []),
    ].filter(({ form }) => catalog.findByUrl(form)?.kind === kind);
  }
}

function selectReferencedUids({ spec }: Subject, pattern: string): string[] {
  return selectValues(spec, pattern).flatMap(({ value }) =>
    isJsonObject(value) && typeof value.resourceUid === "string" ? value.resourceUid : [],
  );
}

function isNeedMet(reached: Subject, { has = [], sameAs }: Requirement, owner: Subject): boolean {
  if (sameAs !== undefined) return selectReferencedUids(owner, sameAs).includes(reached.uid ?? "");
  return has.some(({ at: pattern, equals }) =>
    selectValues(reached.spec, pattern).some(({ value }) =>
      equals === undefined ? value !== undefined : isJsonEqual(value, equals),
    ),
  );
}

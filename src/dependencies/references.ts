// Lists the references of a Resource, and classifies the problems that a reference can have.
import type { Resource } from "../client/model";
import type { FormCatalog } from "../forms";
import { listReferences } from "../forms/normalize";
import { isReady } from "../forms/readiness";
import { listLeafValues, type JsonObject } from "../json";

export type NamedResource = Pick<Resource, "space" | "name" | "form">;
/** An existing Resource, or the Resource that a request would produce. `uid` is undefined before it is created. */
export type Subject = Pick<Resource, "space" | "form" | "spec"> & Partial<Pick<Resource, "uid" | "name">>;

export interface Reference {
  pointer: string;
  uid: string;
  /** The Form URLs that are accepted at `pointer`. Undefined if the referrer's Form has no definition. */
  forms?: string[];
}

export type ReferenceProblem =
  | { kind: "missing" }
  /** The value is the name of `target` instead of a UID. */
  | { kind: "name"; target: NamedResource }
  | { kind: "other_space" | "wrong_kind" | "wrong_version" | "deleting"; target: NamedResource }
  | { kind: "busy" | "failed" | "not_ready"; target: NamedResource };

const UID_POINTER_SUFFIX = "/resourceUid";

export function listResourceReferences(
  catalog: FormCatalog,
  { form, spec }: Pick<Subject, "form" | "spec">,
): Reference[] {
  const definition = catalog.findByUrl(form);
  return definition ? listReferences(definition, spec) : inferReferences(spec);
}

/** Finds references without a definition: every object with a string `resourceUid`, as in all known Forms. */
export function inferReferences(document: JsonObject): Reference[] {
  return listLeafValues(document).flatMap(([pointer, uid]) =>
    pointer.endsWith(UID_POINTER_SUFFIX) && typeof uid === "string"
      ? { pointer: pointer.slice(0, -UID_POINTER_SUFFIX.length), uid }
      : [],
  );
}

/** Returns a problem that waiting cannot resolve. `space` is the referrer's Space, or undefined if it is unknown. */
export function findPermanentProblem(
  catalog: FormCatalog,
  { forms }: Reference,
  space: string | undefined,
  target: NamedResource & { phase?: string },
): ReferenceProblem | undefined {
  if (forms && !forms.includes(target.form)) {
    const kind = catalog.findByUrl(target.form)?.kind;
    const isSameKind = kind !== undefined && forms.some((form) => catalog.findByUrl(form)?.kind === kind);
    return { kind: isSameKind ? "wrong_version" : "wrong_kind", target };
  }
  if (space !== undefined && target.space !== space) return { kind: "other_space", target };
  return target.phase === "deleting" ? { kind: "deleting", target } : undefined;
}

/** Checks readiness only if the Form sets `ready.wait`: other Forms may become ready only through a referrer. */
export function findTransientProblem(catalog: FormCatalog, target: Resource): ReferenceProblem | undefined {
  if (target.phase !== "idle") return { kind: target.phase === "error" ? "failed" : "busy", target };
  const definition = catalog.findByUrl(target.form);
  return definition?.ready?.wait && !isReady(definition, target) ? { kind: "not_ready", target } : undefined;
}

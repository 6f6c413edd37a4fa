// Determines why the Host rejected a mutation, because its error may give no reason. The result decides whether to keep
// retrying, and supplies the text of the diagnostic.
import { fetchConflicts } from "../../src/dependencies/diagnose";
import { hasCode, type RequestError } from "../../src/client/errors";
import { classifyConflicts, type DependencyConflict } from "../../src/dependencies/conflicts";
import type { Subject } from "../../src/dependencies/references";
import { isInexactAsDouble, listLeafValues, type Json } from "../../src/json";
import type { ConflictStatus } from "../../src/lifecycle/context";
import { createDiagnostic } from "../diagnostics";
import { explainConflicts, type Explanation, type DiagnosticContext } from "../diagnostics/dependency-conflict";
import { formatNestedDiagnostic } from "../diagnostics/nested";
import type { SpecMapping } from "../resource-types/resource-type";
import type { ResourceContext } from "./context";

const MAX_REPORTED_VALUES = 5;

export function createDiagnosticContext(
  context: ResourceContext,
  subject: Subject,
  mapping: SpecMapping,
): DiagnosticContext {
  const { catalog, type, getResourceType } = context;
  return {
    catalog,
    subject,
    formAttribute: type.formAttribute,
    locate(owner, pointer) {
      const definition = catalog.findByUrl(owner.form);
      return (
        owner === subject ? mapping : getResourceType(definition?.typeName ?? "").getSpecMapping(definition)
      ).locatePointer(pointer);
    },
  };
}

/** The deletes that are in progress in this process. A conflict with one of those Resources is transient. */
export class ActiveDeletes {
  readonly #uids = new Set<string>();

  get uids(): ReadonlySet<string> {
    return this.#uids;
  }

  track<T>(uid: string, runDelete: () => Promise<T>): Promise<T> {
    this.#uids.add(uid);
    return runDelete().finally(() => this.#uids.delete(uid));
  }
}

export class ConflictDiagnosis {
  #conflicts: DependencyConflict[] = [];
  #isDraining = false;

  constructor(
    private readonly context: ResourceContext,
    private readonly verb: "create" | "update" | "delete",
    private readonly diagnosticContext: DiagnosticContext,
  ) {}

  /** Reads the current conflicts from the Host. If that fails, keeps the previous conflicts and returns "unknown". */
  async fetchConflictStatus(signal: AbortSignal): Promise<ConflictStatus> {
    const { catalog, session, activeDeletes } = this.context;
    const { host } = session.hostClients;
    const { subject } = this.diagnosticContext;
    const conflicts = await fetchConflicts({ host, catalog, signal }, this.verb, subject);
    if (!conflicts) return "unknown";
    this.#conflicts = conflicts;
    const drains = catalog.findByUrl(subject.form)?.deletion?.drains ?? false;
    this.#isDraining = drains && this.verb === "delete" && this.#conflicts.length === 0;
    return classifyConflicts(this.#conflicts, activeDeletes.uids);
  }

  explainError(requestError: RequestError): Explanation | undefined {
    if (
      hasCode(requestError, "reference_not_found", "invalid_spec") &&
      classifyConflicts(this.#conflicts) === "permanent"
    )
      return explainConflicts(this.#conflicts, this.diagnosticContext);
    if (hasCode(requestError, "invalid_request", "invalid_spec"))
      return this.verb === "delete" ? undefined : this.#explainUnsupportedValues(requestError);
    if (!hasCode(requestError, "dependency_conflict", "resource_busy")) return undefined;
    if (this.#conflicts.length > 0) return explainConflicts(this.#conflicts, this.diagnosticContext);
    return this.#isDraining
      ? { paragraphs: [formatNestedDiagnostic(createDiagnostic("resource_draining", {}))] }
      : undefined;
  }

  /** Lists spec values that the production Host rejects for every Form, with a 400 that does not name the field. */
  #explainUnsupportedValues({ status }: RequestError): Explanation | undefined {
    const { subject } = this.diagnosticContext;
    const diagnostics = listLeafValues(subject.spec).flatMap(([pointer, value]) => {
      const code = status === 400 && getUnsupportedValueCode(value);
      if (!code) return [];
      const { text, path } = this.diagnosticContext.locate(subject, pointer);
      return createDiagnostic(code, { attribute: text }, path);
    });
    const paragraphs = diagnostics.slice(0, MAX_REPORTED_VALUES).map(formatNestedDiagnostic);
    return diagnostics[0] && { paragraphs, path: diagnostics[0].path };
  }
}

function getUnsupportedValueCode(value: Json): "number_too_precise" | "text_rejected_by_host" | undefined {
  if (isInexactAsDouble(value)) return "number_too_precise";
  return typeof value === "string" && value.includes(":undefined") ? "text_rejected_by_host" : undefined;
}

// Describes the dependency conflicts that block a mutation, and the configuration change that resolves each.
import type { Requirement } from "../../schemas/form-definition";
import type { Resource } from "../../src/client/model";
import type { AttributePath, Diagnostic } from "../../src/diagnostics";
import type { FormCatalog } from "../../src/forms";
import { listAllSchemas } from "../../src/forms/check/subschemas";
import type { DependencyConflict } from "../../src/dependencies/conflicts";
import type { ReferenceProblem, Reference, Subject } from "../../src/dependencies/references";
import { formatAcceptedKinds, describeReferenceProblem, describeResource } from "../../src/dependencies/format";
import { stringifyJson } from "../../src/json";
import { createDiagnostic } from ".";
import { formatNestedDiagnostic } from "./nested";

/** What a diagnostic needs to name Resources and attributes as the configuration does. */
export interface DiagnosticContext {
  catalog: FormCatalog;
  /** The resource that the diagnostic is about. */
  subject: Subject;
  /** Converts a JSON Pointer into the spec of `owner` to an attribute path in its resource block. */
  locate(owner: Subject, pointer: string): { text: string; path: AttributePath | undefined };
  formAttribute: string;
  /** For a delete: whether it is part of a replacement. */
  isReplaced?: boolean;
}

export interface Explanation {
  paragraphs: string[];
  path?: AttributePath | undefined;
}

const MAX_REPORTED_CONFLICTS = 5;

/** Lists the cause of each conflict, followed by the distinct next steps. */
export function explainConflicts(conflicts: DependencyConflict[], diagnosticContext: DiagnosticContext): Explanation {
  const diagnostics = conflicts
    .slice(0, MAX_REPORTED_CONFLICTS)
    .map((conflict) => createConflictDiagnostic(conflict, diagnosticContext));
  const omittedCount = conflicts.length - diagnostics.length;
  const paragraphLists = diagnostics.map((diagnostic) => formatNestedDiagnostic(diagnostic).split("\n\n"));
  const paragraphs = [
    ...paragraphLists.flatMap((list) => list.slice(0, 1)),
    ...(omittedCount > 0 ? [`Conflicts that are not listed: ${omittedCount}.`] : []),
    ...paragraphLists.map((list) => list.slice(1).join("\n\n")),
  ];
  return { paragraphs: [...new Set(paragraphs)], path: diagnostics[0]?.path };
}

export function createConflictDiagnostic(
  conflict: DependencyConflict,
  diagnosticContext: DiagnosticContext,
): Diagnostic {
  const { catalog, subject, isReplaced } = diagnosticContext;
  const formatResource = (resource: Pick<Subject, "form" | "name">): string =>
    describeResource(catalog, resource === subject ? { form: subject.form } : resource);
  const formatAttributes = (owner: Subject, pointers: string[]): string =>
    pointers.map((pointer) => diagnosticContext.locate(owner, pointer).text).join(" and ");
  const getPath = (pointer: string | undefined): AttributePath | undefined =>
    pointer === undefined ? undefined : diagnosticContext.locate(subject, pointer).path;

  switch (conflict.kind) {
    case "reference":
      return {
        ...createReferenceDiagnostic(conflict.reference, conflict.problem, diagnosticContext),
        path: getPath(conflict.reference.pointer),
      };
    case "referrer": {
      const { resource, pointers } = conflict;
      return createDiagnostic(isReplaced ? "replaced_resource_still_referenced" : "still_referenced", {
        referrer: formatResource(resource),
        phase: JSON.stringify(resource.phase),
        usage:
          pointers.length > 0
            ? `in ${formatAttributes(resource, pointers)}`
            : "until the referrer's last change succeeds",
        uid: `${subject.uid}`,
      });
    }
    case "uniqueness_conflict": {
      const { resource, pointers } = conflict;
      const attributes = formatAttributes(subject, pointers);
      const values = { attributes, existingResource: formatResource(resource), uid: resource.uid };
      return createDiagnostic(conflict.kind, values, getPath(pointers[0]));
    }
    case "absent": {
      const { owner, need, from, resource } = conflict;
      if (resource)
        return createDiagnostic("prerequisite_not_idle", {
          prerequisite: formatResource(resource),
          targetSpace: resource.space,
          targetName: resource.name,
        });
      const [pointer = "", kind = ""] = [need.path[0], need.path.at(-1)];
      const { typeName = "takoform_resource" } = catalog.all.find((definition) => definition.kind === kind) ?? {};
      const values = { kind, typeName, target: formatResource(from), owner: formatResource(owner) };
      return createDiagnostic("prerequisite_missing", values, getPath(pointer));
    }
    case "unmet": {
      const { owner, need, reached } = conflict;
      const pointer = owner === subject ? need.path[0]?.replace(/\/\*.*/, "") : undefined;
      const target = formatResource(reached);
      if (need.sameAs !== undefined) {
        const attribute = formatAttributes(owner, [pointer ?? ""]);
        const values = { attribute, target, sameAsAttribute: formatAttributes(owner, [need.sameAs]) };
        return createDiagnostic("reference_parent_mismatch", values, getPath(pointer));
      }
      const requirement = describeRequirement(need, (requiredPointer) => formatAttributes(reached, [requiredPointer]));
      const code = owner === subject ? "requirement_unmet" : "dependent_requirement_unmet";
      return createDiagnostic(code, { owner: formatResource(owner), target, requirement }, getPath(pointer));
    }
  }
}

function createReferenceDiagnostic(
  reference: Reference,
  problem: ReferenceProblem,
  diagnosticContext: DiagnosticContext,
): Diagnostic {
  const { catalog, subject, formAttribute } = diagnosticContext;
  const [typeName = "takoform_resource"] = (reference.forms ?? []).flatMap(
    (form) => catalog.findByUrl(form)?.typeName ?? [],
  );
  const values = {
    attribute: diagnosticContext.locate(subject, reference.pointer).text,
    problem: describeReferenceProblem(catalog, reference, problem),
    example: `${typeName}.<label>.uid`,
  };
  if (problem.kind === "missing") return createDiagnostic("reference_target_missing", values);
  const { space: targetSpace, name: targetName, form: targetForm } = problem.target;
  switch (problem.kind) {
    case "name":
      return createDiagnostic("reference_is_name", values);
    case "deleting":
      return createDiagnostic("reference_target_deleting", values);
    case "other_space":
      return createDiagnostic("reference_other_space", values);
    case "wrong_kind":
      return createDiagnostic("reference_wrong_kind", {
        ...values,
        targetKind: catalog.findByUrl(targetForm)?.kind ?? "Resource",
      });
    case "wrong_version": {
      const subjectKind = catalog.findByUrl(subject.form)?.kind;
      const compatibleDefinition = catalog.all.find(
        ({ kind, spec }) =>
          kind === subjectKind &&
          listAllSchemas(spec).some(({ schema }) => schema["x-reference"]?.includes(targetForm)),
      );
      const compatibleValue = formAttribute === "form" ? compatibleDefinition?.url : compatibleDefinition?.version;
      const versionValues = { ...values, targetName, acceptedVersions: formatAcceptedKinds(catalog, reference, true) };
      return compatibleValue
        ? createDiagnostic("reference_needs_other_version", { ...versionValues, formAttribute, compatibleValue })
        : createDiagnostic("reference_wrong_version", versionValues);
    }
    default:
      return createDiagnostic("reference_target_not_ready", { ...values, targetSpace, targetName });
  }
}

function describeRequirement({ has = [] }: Requirement, formatAttribute: (pointer: string) => string): string {
  const parts = has.map(({ at: requiredPointer, equals }) => {
    const name = formatAttribute(requiredPointer.replace(/\/\*$/, ""));
    return equals === undefined ? name : `${stringifyJson(equals)} in ${name}`;
  });
  return parts.join(" or ");
}

/** Returns undefined if the kinds are equal or unknown, because `existingResource` may then be this resource. */
export function explainCrossKindNameConflict(
  existingResource: Resource,
  { catalog, subject }: DiagnosticContext,
): string | undefined {
  const [kind, existingKind] = [subject, existingResource].map(({ form }) => catalog.findByUrl(form)?.kind);
  if (!kind || !existingKind || kind === existingKind) return undefined;
  const values = { existingResource: describeResource(catalog, existingResource), uid: existingResource.uid };
  return formatNestedDiagnostic(createDiagnostic("name_taken_by_other_kind", values));
}

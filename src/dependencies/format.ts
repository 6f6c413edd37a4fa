// Phrases shared by diagnostics and `takoform show`. Form URLs are escaped; names are already limited by their grammar.
import type { FormCatalog } from "../forms";
import { quoteHclString } from "../hcl/quote-string";
import type { ReferenceProblem, Reference, Subject } from "./references";

/** Returns a noun phrase, for example `the AtLeastOnceQueue "jobs"`. */
export function describeResource(catalog: FormCatalog, { form, name }: Pick<Subject, "form" | "name">): string {
  const kind = catalog.findByUrl(form)?.kind;
  if (name === undefined) return `this ${kind ?? "Resource"}`;
  return kind ? `the ${kind} "${name}"` : `"${name}", of the Form ${quoteHclString(form.slice(0, 200))}`;
}

/** Formats the kinds that the reference accepts, with their versions if `includeVersions` is true. */
export function formatAcceptedKinds(catalog: FormCatalog, { forms = [] }: Reference, includeVersions = false): string {
  const names = forms.map((form) => {
    const { kind, version } = catalog.findByUrl(form) ?? {};
    return kind ? `${kind}${includeVersions ? ` ${version}` : ""}` : form;
  });
  return [...new Set(names)].join(" or ");
}

/** Returns the rest of a sentence that starts with "The value". */
export function describeReferenceProblem(
  catalog: FormCatalog,
  reference: Reference,
  problem: ReferenceProblem,
): string {
  if (problem.kind === "missing")
    return `is "${reference.uid}", and this token can see no Resource with that UID or name`;
  const { target } = problem;
  const targetDescription = describeResource(catalog, target);
  const version = catalog.findByUrl(target.form)?.version;
  return {
    name: `is the name of ${targetDescription}, not its UID`,
    wrong_kind: `refers to ${targetDescription}, but takes only the kind ${formatAcceptedKinds(catalog, reference)}`,
    wrong_version: `refers to ${targetDescription}, whose Form is version ${version}, but takes only ${formatAcceptedKinds(catalog, reference, true)}`,
    other_space: `refers to ${targetDescription}, which is in another Space, ${target.space}`,
    deleting: `refers to ${targetDescription}, which is being deleted`,
    busy: `refers to ${targetDescription}, which is busy with an Operation`,
    failed: `refers to ${targetDescription}, whose last Operation failed`,
    not_ready: `refers to ${targetDescription}, which is not ready`,
  }[problem.kind];
}

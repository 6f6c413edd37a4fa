// The structure of every error and warning that a user reads. Each layer declares its own catalog of definitions, and
// the manual's table of codes is generated from those catalogs.

/** The wording of one code. `detail` and `nextStep` may contain placeholders such as `{{resource}}`. */
export interface DiagnosticDefinition {
  /** The title. It has no placeholders, so that users can search for it. */
  readonly summary: string;
  /** What happened, with the values. */
  readonly detail: string;
  /** What the user can do about it. */
  readonly nextStep: string;
}

/** Definitions by code. A released code is never renamed or given another meaning. */
export type DiagnosticCatalog = Readonly<Record<string, DiagnosticDefinition>>;

/**
 * The location of a value in a configuration: block names and an attribute name, then an index or key within the
 * attribute. The CLIs resolve only one index or key, and read any further name as an attribute of the enclosing block.
 */
export type AttributePath = readonly (string | number | { key: string })[];

export interface Diagnostic {
  code: string;
  summary: string;
  /** The definition's detail and next step, with their placeholders replaced. */
  detail: string;
  /** Terraform underlines this attribute in the user's file. */
  path?: AttributePath | undefined;
  /** Text that the provider did not write, such as a stack trace. Secrets are redacted from it before it is shown. */
  trace?: string | undefined;
}

type PlaceholderNames<Text> = Text extends `${string}{{${infer Name}}}${infer Rest}`
  ? Name | PlaceholderNames<Rest>
  : never;

/** One value for each placeholder of `Definition`. */
export type DiagnosticValues<Definition extends DiagnosticDefinition> = Record<
  PlaceholderNames<Definition["detail" | "nextStep"]>,
  string | number
>;

const PLACEHOLDER = /\{\{(\w+)\}\}/g;

/** Replaces the placeholders of `catalog[code]` in one pass, so a value is never read as a template. */
export function renderDiagnostic<Catalog extends DiagnosticCatalog, Code extends keyof Catalog & string>(
  catalog: Catalog,
  code: Code,
  values: DiagnosticValues<Catalog[Code]>,
  path?: AttributePath,
): Diagnostic {
  const { summary, detail, nextStep } = catalog[code] as DiagnosticDefinition;
  const paragraphs = [detail, nextStep]
    .flatMap((template) => template.split("\n\n"))
    .map((template) => template.replace(PLACEHOLDER, (_, name: keyof typeof values) => `${values[name]}`).trimEnd());
  // A paragraph that consists of one placeholder is optional: an empty value omits it.
  return { code, summary, detail: paragraphs.filter(Boolean).join("\n\n"), path };
}

/** Returns the first line that a user sees, such as `Name already in use (name_conflict)`. */
export function formatTitle({ summary, code }: Pick<Diagnostic, "summary" | "code">): string {
  return `${summary} (${code})`;
}

/** Ends a provider call or a command with `diagnostic`. */
export class DiagnosticError extends Error {
  override readonly name = "DiagnosticError";

  constructor(readonly diagnostic: Diagnostic) {
    super(`${formatTitle(diagnostic)}: ${diagnostic.detail}`);
  }
}

// The backend of a custom Form whose `output` and `observed` come from templates in the Host's configuration.
import { validateJson, type FormDefinition } from "../../forms";
import { findSchemaAtPointer } from "../../forms/check/pointers";
import { formatViolations } from "../../forms/violation";
import { isJsonObject, listLeafValues, stringifyJson, getValueAtPointer, type Json, type JsonObject } from "../../json";
import { createSetupError } from "../diagnostics";
import { BackendFailure, type Backend } from "./backend";

export type Templates = Record<"output" | "observed", JsonObject>;

const PARTS = ["output", "observed"] as const;
/** Matches a `{/pointer}` placeholder, or the escape sequence `{{/`, which renders as the literal text `{/`. */
const PLACEHOLDER = /\{\{(?=\/)|\{(\/[^{}]*)\}/g;

export function createTemplateBackend(definition: FormDefinition, templates: Templates): Backend {
  for (const part of PARTS) assertTemplateValid(definition, part, templates[part]);
  return {
    apply({ resource: { name, space }, spec }) {
      const [output = {}, observed = {}] = PARTS.map((part) => {
        const document = renderTemplate(templates[part], { name, space, spec }) as JsonObject;
        const violations = validateJson(definition[part], document);
        if (violations.length === 0) return document;
        const message = `The ${part} rendered from the Host's configuration is not valid at ${formatViolations(violations)}.`;
        throw new BackendFailure("template_invalid", message);
      });
      return { output, observed };
    },
  };
}

/** Replaces the placeholders in `template`. Omits each value that has a placeholder with no value in `source`. */
function renderTemplate(template: Json, source: JsonObject): Json | undefined {
  if (typeof template === "string") return renderString(template, source);
  if (!Array.isArray(template) && !isJsonObject(template)) return template;
  const entries = Object.entries(template).flatMap(([key, item]) => {
    const value = renderTemplate(item, source);
    return value === undefined ? [] : [[key, value] as const];
  });
  return Array.isArray(template) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

function renderString(text: string, source: JsonObject): Json | undefined {
  const pointers = listPlaceholderPointers(text);
  if (text === `{${pointers[0]}}`) return getValueAtPointer(source, pointers[0] as string);
  if (pointers.some((pointer) => getValueAtPointer(source, pointer) === undefined)) return undefined;
  const escape = /^[a-z][\w+.-]*:\/\//i.test(text) ? encodeURIComponent : String;
  return text.replace(PLACEHOLDER, (_, pointer: string | undefined) => {
    const value = pointer === undefined ? undefined : getValueAtPointer(source, pointer);
    return value === undefined ? "{" : escape(typeof value === "string" ? value : stringifyJson(value));
  });
}

function listPlaceholderPointers(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, pointer]) => pointer ?? []);
}

/** Validates `template` at startup: its placeholder pointers, and its literal values against the Form's schema. */
function assertTemplateValid(definition: FormDefinition, part: keyof Templates, template: JsonObject): void {
  const placeholders = listLeafValues(template).flatMap(([templatePointer, value]) =>
    typeof value === "string"
      ? listPlaceholderPointers(value).map((pointer) => ({ at: templatePointer, pointer }))
      : [],
  );
  const isResolvablePointer = (pointer: string): boolean =>
    ["/name", "/space"].includes(pointer) ||
    (/^\/spec(\/|$)/.test(pointer) && !!findSchemaAtPointer(definition.spec, pointer.slice(5)));
  const violations = [
    ...placeholders
      .filter(({ pointer }) => !isResolvablePointer(pointer))
      .map(({ at: templatePointer, pointer }) => ({
        pointer: templatePointer,
        message: `{${pointer}} is not /name, /space or a pointer into /spec`,
      })),
    ...validateJson(
      definition[part],
      template,
      placeholders.map(({ at: templatePointer }) => templatePointer),
    ),
  ];
  if (violations.length === 0) return;
  const { kind, version } = definition;
  throw createSetupError("host_template_invalid", { part, kind, version, violations: formatViolations(violations) });
}

// Documents a Form definition's rules, results, lifecycle, private inputs and Interfaces.
import type { Rule } from "../../../schemas/form-definition";
import { resolveSchema, type FormCatalog, type FormDefinition, type JsonSchema } from "../../forms";
import { listConstraintPhrases } from "../../forms/constraints";
import { formatInlineCode, joinText, formatList, type OptionalText } from "../../forms/markdown";
import { formatPointer, stringifyJson } from "../../json";
import { formatPageLink } from "./markdown";

/** Converts a JSON Pointer within the spec to the name of the corresponding argument. */
export type ArgumentNameFormatter = (pointer: string) => string;

export function formatRuleList({ rules = [] }: FormDefinition, formatName: ArgumentNameFormatter): string {
  return rules.map((rule) => `- ${describeRule(rule, formatName)}.`).join("\n");
}

function describeRule(rule: Rule, formatName: ArgumentNameFormatter): string {
  const formatSubject = (pointers: string[]): string =>
    `${pointers.length > 1 ? "Each of " : ""}${formatList(pointers.map(formatName))}`;
  switch (rule.rule) {
    case "sum":
      return `${formatName(rule.at.replace(/\/\*.*/, ""))} ${rule.message}`;
    case "distinct":
      return `${formatSubject(rule.values ?? [])} ${rule.message}`;
    case "schema":
      return `${formatSubject(listConstrainedPointers(rule.schema))} ${rule.message}`;
    case "depth":
      return `${formatName(rule.at)} may have at most ${rule.max} levels of nested lists and objects`;
    case "cron":
      return `${formatName(rule.at)} has five numeric fields, with lists, ranges and steps`;
  }
}

function listConstrainedPointers(schema: JsonSchema, path: string[] = []): string[] {
  const pointers = [
    ...(schema.required ?? []).map((key) => formatPointer([...path, key])),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, childSchema]) =>
      listConstrainedPointers(childSchema, [...path, key]),
    ),
    ...[schema.then, schema.else].flatMap((branch) => (branch ? listConstrainedPointers(branch, path) : [])),
  ];
  return pointers.length > 0 ? pointers : [formatPointer(path)];
}

export function formatResultList({ observed, output }: FormDefinition): string {
  return Object.entries({ output, observed })
    .flatMap(([name, root]) => formatMemberLines(root, root, name))
    .join("\n");
}

function formatMemberLines(root: JsonSchema, parent: JsonSchema, path: string): string[] {
  return Object.entries(parent.properties ?? {}).flatMap(([key, node]) => {
    const schema = resolveSchema(root, node);
    const type = schema.enum?.map((choice) => formatInlineCode(stringifyJson(choice))) ?? [schema.type ?? "any"].flat();
    return [
      `- ${joinText(formatInlineCode(`${path}.${key}`), `(${formatList(type, "or")})`, schema.description)}`,
      ...formatMemberLines(root, schema, `${path}.${key}`),
      ...formatMemberLines(root, resolveSchema(root, schema.items ?? {}), `${path}.${key}[*]`),
    ];
  });
}

export function formatLifecycleList({ immutable, stableOutputs, ready, existence, deletion }: FormDefinition): string {
  const conditions = Object.entries(ready?.when ?? {}).map(
    ([pointer, value]) => `${formatObservedMember(pointer)} is ${formatInlineCode(stringifyJson(value))}`,
  );
  const items: OptionalText[] = [
    immutable?.includes("") && "A change to any argument of the Form replaces the Resource.",
    ready &&
      `The Resource is ready when ${formatList(conditions)}. ${ready.wait ? "An apply waits until it is ready." : "An apply waits for readiness only if `wait_for` requires it."}`,
    stableOutputs?.length !== undefined &&
      `No update changes ${formatList(
        stableOutputs.map((key) => formatInlineCode(`output.${key}`)),
        "or",
      )}, so the value is known during a plan.`,
    existence !== undefined &&
      `If ${formatObservedMember(existence)} is \`false\`, the entity has [vanished](../guides/protocols.md#vanished-entities), and every plan shows a warning.`,
    deletion?.drains &&
      "The Host rejects a delete until work in progress has finished. The provider retries the delete until the timeout.",
    deletion?.interrupts &&
      "The old and the new Resource cannot exist at the same time, so a replacement interrupts traffic. The plan shows a warning.",
    deletion?.erasesData &&
      "Deleting the Resource erases its data. A change that requires a replacement is therefore allowed only with `deletion_protection = false`.",
  ];
  return items
    .filter(Boolean)
    .map((item) => `- ${item}`)
    .join("\n");
}

function formatObservedMember(pointer: string): string {
  return formatInlineCode(`observed${pointer.replaceAll("/", ".")}`);
}

export function formatPrivateInputs(
  { privateInputs: inputs }: FormDefinition,
  formatName: ArgumentNameFormatter,
  catalog: FormCatalog,
): OptionalText {
  if (!inputs) return undefined;
  const { required, optional, listedAt, value, maxTotalBytes, rotate } = inputs;
  return joinText(
    required && `\`private_inputs_wo\` must contain ${formatList(required.map(formatInlineCode))}.`,
    optional && `\`private_inputs_wo\` may contain ${formatList(optional.map(formatInlineCode))}.`,
    listedAt !== undefined && `\`private_inputs_wo\` must contain a value for each name in ${formatName(listedAt)}.`,
    value && `Constraints on each value: ${listConstraintPhrases(value, catalog).join("; ")}.`,
    maxTotalBytes !== undefined && `The total size must not exceed ${maxTotalBytes} bytes.`,
    `Changing \`private_inputs_wo_version\` ${rotate ? "sends the private inputs again in an update" : "replaces the Resource"}.`,
  );
}

export function formatInterfaceList({ kind, interfaces = [] }: FormDefinition): OptionalText {
  const lines = interfaces.map(({ name, version, description, inputs = [] }) => {
    const values = formatList(inputs.map((input) => formatInlineCode(`values.${input.name}`)));
    return `- ${joinText(formatInlineCode(name), `(version ${version})`, description, values && `It provides ${values}.`)}`;
  });
  const dataSourceLink = formatPageLink("data-sources", "takoform_interface");
  return (
    lines.length > 0 &&
    `Read these Interfaces with the ${dataSourceLink} data source and \`resource_kind = "${kind}"\`.\n\n${lines.join("\n")}`
  );
}

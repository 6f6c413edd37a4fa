// Generates the import and resource blocks that adopt a list of Resources.
import { toSnakeCase, createResourceTypeRegistry } from "../../../provider";
import type { Resource } from "../../client/model";
import type { FormCatalog, FormDefinition } from "../../forms";
import { listRequiredInputs } from "../../forms/private-inputs";
import { validateSpec } from "../../forms/validate";
import { InMemoryResourceLookup } from "../../dependencies/lookup";
import { NeedsResolver } from "../../dependencies/conflicts";
import { listResourceReferences } from "../../dependencies/references";
import { quoteHclString } from "../../hcl/quote-string";
import { NAME_SUFFIX_LENGTH } from "../../lifecycle/names";
import { Expression, formatBlock, type HclAttribute } from "../../hcl/format";
import type { StateContents } from "../../terraform-cli/state-file";
import { buildSpecArguments, selectResourceType } from "./arguments";
import { sortByDependencies, requiresCreateBeforeDestroy } from "./dependency-graph";

export interface AdoptionOptions {
  catalog: FormCatalog;
  /** Every Resource in the Space, including those that are already in state. */
  resources: Resource[];
  stateContents: StateContents;
  defaultSpace: string | undefined;
  importBlocks: boolean;
}

export interface AdoptionConfiguration {
  /** The HCL text for each adopted Resource. */
  sections: string[];
  variables: string[];
}

const GENERATED_SUFFIX = new RegExp(`(?<=[._-])[a-z0-9]{${NAME_SUFFIX_LENGTH}}$`);
/** Also requires a digit followed by a letter, because an ordinary word can have the length of a generated suffix. */
const UNAMBIGUOUS_GENERATED_SUFFIX = new RegExp(`(?=.*\\d[a-z])${GENERATED_SUFFIX.source}`);
const MAX_PREFIX_LENGTH = 128 - NAME_SUFFIX_LENGTH;
const COMMENTS_BY_PHASE: Record<string, string> = {
  error: "# The last Operation of this Resource failed. The first apply retries it.\n",
  pending: "# This Resource had an Operation in progress. The first apply waits for it.\n",
};

export async function generateConfiguration(options: AdoptionOptions): Promise<AdoptionConfiguration> {
  const { catalog, resources, stateContents, defaultSpace, importBlocks } = options;
  const lookup = new InMemoryResourceLookup(catalog, resources);
  const { getType: getResourceType } = createResourceTypeRegistry(catalog);
  // Skip Resources in phase `deleting`, because importing one would plan to create it again.
  const resourcesToAdopt = resources.filter(({ uid, phase }) => phase !== "deleting" && !stateContents.uids.has(uid));
  resourcesToAdopt.sort((left, right) => left.name.localeCompare(right.name, "en"));

  const prerequisiteUids = new Map<string, string[]>();
  for (const resource of resourcesToAdopt)
    prerequisiteUids.set(
      resource.uid,
      (await new NeedsResolver(lookup).listPrerequisites(resource)).flatMap(({ uid }) => uid ?? []),
    );
  const references = new Map(
    resourcesToAdopt.map((resource) => [resource.uid, listResourceReferences(catalog, resource)]),
  );
  const listDependencyUids = ({ uid }: Resource): string[] => [
    ...(references.get(uid) ?? []).map((reference) => reference.uid),
    ...(prerequisiteUids.get(uid) ?? []),
  ];

  const labels = new NameAllocator(stateContents.addresses);
  const variables = new NameAllocator();
  /** Addresses of the blocks generated so far, by UID. One reference in a cycle therefore remains a literal UID. */
  const addresses = new Map<string, string>();
  const sections: string[] = [];
  for (const resource of sortByDependencies(resourcesToAdopt, listDependencyUids)) {
    const { uid, space, name, offering, settlement } = resource;
    const definition = catalog.findByUrl(resource.form);
    const type = selectResourceType(resource, definition, getResourceType(definition?.typeName ?? ""));
    const needsCreateBeforeDestroy = await requiresCreateBeforeDestroy(lookup, resource);
    const baseName = needsCreateBeforeDestroy ? name.replace(GENERATED_SUFFIX, "").slice(0, MAX_PREFIX_LENGTH) : name;
    const address = labels.allocate(
      `${type.name}.${toHclIdentifier(baseName.replace(UNAMBIGUOUS_GENERATED_SUFFIX, ""))}`,
    );
    const label = address.slice(type.name.length + 1);

    const linkedReferences = (references.get(uid) ?? []).map((reference) => ({
      ...reference,
      code: addresses.has(reference.uid) ? `${addresses.get(reference.uid)}.uid` : undefined,
    }));
    const identity: HclAttribute[] = [[needsCreateBeforeDestroy ? "name_prefix" : "name", baseName]];
    if (space !== defaultSpace) identity.push(["space", space]);
    if (offering) identity.push(["offering", offering]);
    if (settlement?.allowanceId) identity.push([type.allowanceAttribute, settlement.allowanceId]);
    const inputs = definition?.privateInputs ? listRequiredInputs(definition, resource.spec) : [];
    const secrets = inputs.map((input): HclAttribute => [
      input,
      new Expression(`var.${variables.allocate(toHclIdentifier(`${label}_${input}`))}`),
    ]);
    const prerequisites = (prerequisiteUids.get(uid) ?? []).flatMap(
      (prerequisite) => addresses.get(prerequisite) ?? [],
    );

    const declaration = formatBlock(
      `resource "${type.name}" "${label}"`,
      [...identity, ...buildSpecArguments(type, resource, definition, linkedReferences)],
      secrets.length > 0
        ? [
            ["private_inputs_wo", Object.fromEntries(secrets)],
            ["private_inputs_wo_version", 1],
          ]
        : [],
      prerequisites.length > 0
        ? [["depends_on", prerequisites.map((prerequisite) => new Expression(prerequisite))]]
        : [],
      needsCreateBeforeDestroy ? formatBlock("lifecycle", [["create_before_destroy", true]]) : "",
    );
    const importText = importBlocks
      ? `${formatBlock("import", [
          ["to", new Expression(address)],
          ["id", uid],
        ])}\n\n`
      : `# terraform import ${address} ${uid}\n`;
    sections.push(importText + formatResourceComments(resource, definition) + declaration);
    addresses.set(uid, address);
  }
  return { sections, variables: [...variables.usedNames] };
}

function formatResourceComments({ phase, spec }: Resource, definition: FormDefinition | undefined): string {
  const optionalInputNames = definition?.privateInputs?.optional?.map(quoteHclString).join(", ");
  const [violation] = definition ? validateSpec(definition, spec) : [];
  return [
    Object.hasOwn(COMMENTS_BY_PHASE, phase) && COMMENTS_BY_PHASE[phase],
    optionalInputNames &&
      `# If this Resource has the private inputs ${optionalInputNames}, add them. Otherwise a replacement omits them.\n`,
    violation &&
      `# This spec violates the Form definition at ${quoteHclString(violation.pointer)}. Correct the spec or the definition.\n`,
  ]
    .filter(Boolean)
    .join("");
}

function toHclIdentifier(name: string): string {
  return toSnakeCase(name)
    .replace(/^_|_$/g, "")
    .replace(/^(?=\d|$)/, "r_");
}

class NameAllocator {
  readonly usedNames: Set<string>;
  readonly #lastSuffixByName = new Map<string, number>();

  constructor(reserved: Iterable<string> = []) {
    this.usedNames = new Set(reserved);
  }

  allocate(preferredName: string): string {
    let [name, suffix] = [preferredName, this.#lastSuffixByName.get(preferredName) ?? 1];
    while (this.usedNames.has(name)) name = `${preferredName}_${++suffix}`;
    this.#lastSuffixByName.set(preferredName, suffix);
    this.usedNames.add(name);
    return name;
  }
}

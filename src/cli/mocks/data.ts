// Derives the `mock_provider` defaults for each resource type and data source from the Form definitions.
import { createResourceTypeRegistry, loadForms } from "../../../provider";
import type { FormCatalog, FormDefinition } from "../../forms";
import { builtinInterfaces } from "../../forms/builtin-interfaces";
import { resolveInputs } from "../../forms/interface-inputs";
import {
  isJsonObject,
  parseJson,
  parsePointer,
  stringifyJson,
  getValueAtPointer,
  formatPointer,
  setOwnProperty,
  type JsonObject,
} from "../../json";
import { formatBlock } from "../../hcl/format";
import { MOCK_DIGEST, MOCK_TIME, generateSample } from "./sample";

const MOCK_ARTIFACT = { url: "https://mock.example/manifest.json", sha256: MOCK_DIGEST };
const MOCK_RESOURCE_URI = "https://mock.example/";
const MOCK_STATUS = { generation: 1, observed_generation: 1, observed_at: MOCK_TIME, phase: "idle" };
const MOCK_PRICE = "1.00 USD per create, excluding tax";
const MOCK_SETTLEMENT = { allowance_id: "mock-allowance", paused: false, exit_deadline: null };
const MOCK_ALLOWANCE = {
  status: "active",
  asset: "USD",
  method: "https://mock.example/methods/invoice",
  billing_model: "postpaid",
  max_amount: "100.00",
  charged_amount: "0.00",
  held_amount: "0.00",
  available_amount: "100.00",
  billed_amount: "0.00",
  expires_at: null,
  stopped_at: null,
};

/** Configurable attributes get no default, because OpenTofu would then reject a configuration that sets them. */
export async function buildMockBlocks(): Promise<[type: string, text: string][]> {
  const catalog = await loadForms();
  const { names, getType: getResourceType } = createResourceTypeRegistry(catalog);
  // `uid` is omitted so that the CLI generates it. Terraform generates one per instance, which a canary requires.
  const resources = names.map((name): [string, JsonObject] => [
    name,
    {
      ...MOCK_STATUS,
      [getResourceType(name).priceAttribute]: MOCK_PRICE,
      ...buildMockResults(getResourceType(name).forms?.[0]),
    },
  ]);
  const dataSources: [string, JsonObject][] = [
    ["takoform_allowance", MOCK_ALLOWANCE],
    ["takoform_artifact", MOCK_ARTIFACT],
    ["takoform_interface", buildMockInterface(catalog)],
    ["takoform_resource", { ...MOCK_STATUS, ...MOCK_SETTLEMENT, ...buildMockResults(undefined) }],
  ];
  const formatBlocks = (keyword: string, defaultsByType: [string, JsonObject][]): [string, string][] =>
    defaultsByType.map(([name, defaults]) => [name, formatBlock(`${keyword} "${name}"`, [["defaults", defaults]])]);
  return [...formatBlocks("mock_resource", resources), ...formatBlocks("mock_data", dataSources)];
}

/** Returns the `output` and `observed` values of a Resource that satisfies the readiness condition of `definition`. */
function buildMockResults(definition: FormDefinition | undefined): Record<"output" | "observed", JsonObject> {
  const [output = {}, observed = {}] = [definition?.output, definition?.observed].map((schema) => {
    const sample = schema && generateSample(schema);
    return isJsonObject(sample) ? (parseJson(stringifyJson(sample)) as JsonObject) : {};
  });
  for (const [pointer, value] of Object.entries(definition?.ready?.when ?? {})) {
    const segments = parsePointer(pointer);
    const parent = getValueAtPointer(observed, formatPointer(segments.slice(0, -1)));
    if (isJsonObject(parent)) setOwnProperty(parent, segments.at(-1) ?? "", value);
  }
  return { output, observed };
}

/** Merges the values of every Interface, because a data source type has one mock regardless of its selector. */
function buildMockInterface(catalog: FormCatalog): JsonObject {
  const document: JsonObject = {};
  const outputMembers = builtinInterfaces.flatMap((definition) => definition.outputMembers);
  const properties = Object.fromEntries(outputMembers.map((member) => [member, { type: "string" as const }]));
  const values = generateSample({ type: "object", properties }) as JsonObject;
  for (const definition of catalog.all) {
    for (const descriptor of definition.interfaces ?? []) {
      const result = resolveInputs(descriptor, { ...buildMockResults(definition), resourceUri: MOCK_RESOURCE_URI });
      Object.assign(document, descriptor.document);
      Object.assign(values, result.unresolved ? {} : result.values);
    }
  }
  return {
    origin: "definition",
    resource_uri: MOCK_RESOURCE_URI,
    document,
    document_json: stringifyJson(document),
    values,
    values_json: stringifyJson(values),
  };
}

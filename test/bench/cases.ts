// The benchmark cases. Each measures `takoform` and, in the same run, another tool (`peer`) or a lower bound (`baseline`).
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { measureSynthesis, measureTypeCheck } from "./cdktf";
import { measureCommand } from "./commands";
import {
  ANYTHING_FORM,
  KEY_VALUE_ENTRY_FORM,
  REQUIRED_PROVIDERS,
  buildGenericBlock,
  buildSeeds,
  createEmptyPlanSubject,
} from "./modules";
import { measurePublishing } from "./publishing";
import { clearPrefetchCache, tempDirectory, runWithHarness, type Harness, type Subject } from "./harness";

const LATENCY_MS = 50;
const SIZES = [1, 100, 1000];
const getRoundCount = (count) => (count <= 5 ? 31 : count <= 1000 ? 5 : 1);
const getLatencyMs = (count) => (count === 1 ? 0 : LATENCY_MS);

/** Measures an empty plan of `count` Resources in a Space that contains `spaceResourceCount` Resources. */
function measurePlan(
  count,
  {
    spaceResourceCount = count,
    value = "hello",
    latencyMs = LATENCY_MS,
    separateBlocks = false,
    isFirstPlan = false,
    hostOptions = {},
  } = {},
) {
  const measureSubjects = async (harness: Harness) => {
    const resources = harness.host.seed(buildSeeds(spaceResourceCount, ANYTHING_FORM, "r", value)).slice(0, count);
    const subjects = {
      takoform: await createEmptyPlanSubject(harness, "generic", resources, separateBlocks),
      peer: await createEmptyPlanSubject(harness, "peer", resources, separateBlocks),
      baseline: await createEmptyPlanSubject(harness, "baseline", resources, separateBlocks),
    };
    if (isFirstPlan) subjects.takoform.reset = clearPrefetchCache;
    return harness.measure(subjects, getRoundCount(count));
  };
  return runWithHarness(latencyMs, measureSubjects, hostOptions);
}

function measureTypedPlan(count) {
  return runWithHarness(getLatencyMs(count), async (harness) =>
    runWithHarness(getLatencyMs(count), async (genericHarness) => {
      const entries = harness.host.seed(buildSeeds(count, KEY_VALUE_ENTRY_FORM, "r"));
      const generic = await createEmptyPlanSubject(
        genericHarness,
        "generic",
        genericHarness.host.seed(buildSeeds(count, ANYTHING_FORM, "r")),
      );
      return harness.measure(
        {
          takoform: await createEmptyPlanSubject(harness, "typed", entries),
          generic,
          peer: await createEmptyPlanSubject(harness, "peer", entries),
        },
        getRoundCount(count),
      );
    }),
  );
}

/** Measures a plan with 200 custom Form definitions. `baseline` is the same plan without them. */
function measureManyDefinitions() {
  return runWithHarness(0, async (harness) => {
    const resources = harness.host.seed(buildSeeds(1, ANYTHING_FORM, "r"));
    const [planSubject, baseline] = [
      await createEmptyPlanSubject(harness, "generic", resources),
      await createEmptyPlanSubject(harness, "generic", resources),
    ];
    const TAKOFORM_FORMS_DIR = mkdtempSync(join(tempDirectory, "forms-"));
    const fieldSchemas = [
      { type: "string", maxLength: 64 },
      { type: "integer", minimum: 0, default: 1 },
      { type: "boolean" },
      { type: "array", items: { type: "string" } },
      { enum: ["a", "b"] },
    ];
    for (let formIndex = 0; formIndex < 200; formIndex++) {
      const properties = Array.from({ length: 50 }, (_, index) => [
        `field${formIndex}Number${index}`,
        { description: `Setting ${index} of this Form.`, ...fieldSchemas[index % fieldSchemas.length] },
      ]);
      const definition = {
        ...{ format: 1, url: `https://forms.test/Kind${formIndex}/1.0.0`, kind: `Kind${formIndex}`, version: "1.0.0" },
        ...{
          typeName: `takoform_kind${formIndex}`,
          description: "One of many.",
          observed: { type: "object" },
          output: { type: "object" },
        },
        spec: { type: "object", additionalProperties: false, properties: Object.fromEntries(properties) },
      };
      writeFileSync(join(TAKOFORM_FORMS_DIR, `${formIndex}.json`), JSON.stringify(definition, null, 2));
    }
    return harness.measure({ takoform: { run: () => planSubject.run({ TAKOFORM_FORMS_DIR }) }, baseline }, 9);
  });
}

function measureReadCommand(count, seedResources, buildFiles, ...command) {
  return runWithHarness(getLatencyMs(count), async (harness) => {
    const resources = harness.host.seed(seedResources);
    const module = await harness.createModule({ "value.txt": "hello", ...buildFiles(resources) });
    return harness.measure(
      {
        takoform: module.createSubject(...command),
        baseline: await createEmptyPlanSubject(harness, "baseline", buildSeeds(count, ANYTHING_FORM, "r")),
      },
      count === 1 ? 9 : 3,
    );
  });
}

const buildSiteSeeds = (count) =>
  Array.from({ length: count }, (_, index) => ({
    form: "https://forms.takoform.example/StaticSite/1.0.0",
    name: `r${index}`,
    spec: { files: { "index.html": "" } },
  }));
const buildInterfaceConfig = (count) =>
  `${REQUIRED_PROVIDERS} data "takoform_interface" "it" {\n count = ${count}\n name = "http.request"\n resource_kind = "StaticSite"\n resource_name = "r\${count.index}"\n}`;

/** Measures Interface reads from a Host without the Interface routes. `baseline` uses a Host that has them. */
function measureInterfaceReadsFromDefinitions() {
  const createPlanSubject = async (harness: Harness) => {
    harness.host.seed(buildSeeds(1000, ANYTHING_FORM, "r"));
    return (
      await harness.createModule({ "main.tf": buildInterfaceConfig(1000).replace("StaticSite", "Anything") })
    ).createSubject("plan");
  };
  const formsDir = mkdtempSync(join(tempDirectory, "forms-"));
  const inputs = [{ name: "endpoint", source: "output", pointer: "/url" }];
  const definition = JSON.parse(readFileSync(join(__dirname, "../support/forms/Anything-1.0.0.json"), "utf8"));
  const definitionWithInterface = { ...definition, interfaces: [{ name: "http.request", version: "1", inputs }] };
  writeFileSync(join(formsDir, "anything.json"), JSON.stringify(definitionWithInterface));
  const options = { formsDir, forms: { Anything: { output: { url: "https://{/name}.example/" } } } };
  const addFormsDirectory = ({ run }: Subject): Subject => ({ run: () => run({ TAKOFORM_FORMS_DIR: formsDir }) });
  const measureSubjects = async (harness, routedHarness) =>
    harness.measure(
      {
        takoform: addFormsDirectory(await createPlanSubject(harness)),
        baseline: addFormsDirectory(await createPlanSubject(routedHarness)),
      },
      3,
    );
  return runWithHarness(
    LATENCY_MS,
    (harness) => runWithHarness(LATENCY_MS, (routedHarness) => measureSubjects(harness, routedHarness), options),
    {
      ...options,
      interfaceRoutes: false,
    },
  );
}

const buildImportBlocks = (resources) =>
  resources.map(({ uid }, index) => `import {\n to = takoform_resource.it[${index}]\n id = "${uid}"\n}\n`).join("");
const QUERY = `list "takoform_resource" "all" {\n provider = takoform\n limit = 10000\n include_resource = true\n}`;

/**
 * Measures 100 creates. `baseline` is the minimum that the protocol allows: one apply of a single create, plus a
 * Retry-After of one second and three round trips for each further batch of `parallelism` creates.
 */
function measureCreate(parallelism) {
  return runWithHarness(
    LATENCY_MS,
    async (harness) => {
      const createApplySubject = async (count) => {
        const module = await harness.createModule({ "main.tf": buildGenericBlock(count), "value.txt": "hello" });
        let round = 0;
        const resetState = async () => {
          rmSync(join(module.cwd, "terraform.tfstate"), { force: true });
          rmSync(join(module.cwd, ".terraform/takoform"), { force: true, recursive: true });
          module.writeFile("main.tf", buildGenericBlock(count, `of${count}-${round++}-`));
        };
        return { ...module.createSubject("apply", "-auto-approve", `-parallelism=${parallelism}`), reset: resetState };
      };
      const { takoform, singleCreate } = await harness.measure(
        { takoform: await createApplySubject(100), singleCreate: await createApplySubject(1) },
        3,
      );
      return {
        takoform,
        baseline: { medianMs: singleCreate.medianMs + (100 / parallelism - 1) * (1000 + 3 * LATENCY_MS) },
      };
    },
    { capabilities: { previews: false } },
  );
}

/** Measures how the provider's CPU time grows from 100 to 1,000 creates, on a Host without latency. */
function measureCreateCpu(privateInputs) {
  return runWithHarness(
    0,
    async (harness) => {
      const createApplySubject = async (count) => {
        const inputs = ["PASSWORD", "OTHER", "THIRD"].map((name) => `${name} = "${name}-secret-\${count.index}"`);
        const block = `count = ${count}\n form = "${ANYTHING_FORM}"\n name_prefix = "of${count}-"\n ${privateInputs ? `private_inputs_wo = { ${inputs.join(", ")} }` : ""}`;
        const module = await harness.createModule({
          "main.tf": `${REQUIRED_PROVIDERS} resource "takoform_resource" "it" {\n ${block}\n}`,
        });
        const resetState = async () => {
          for (const path of ["terraform.tfstate", ".terraform/takoform"])
            rmSync(join(module.cwd, path), { force: true, recursive: true });
        };
        return { ...module.createSubject("apply", "-auto-approve"), reset: resetState };
      };
      const { takoform, hundredCreates } = await harness.measure(
        { hundredCreates: await createApplySubject(100), takoform: await createApplySubject(1000) },
        1,
      );
      return {
        takoform,
        note: `The provider's CPU is ${(takoform.cpuMs / hundredCreates.cpuMs).toFixed(1)} times that for 100.`,
      };
    },
    { completeBeforeResponse: true },
  );
}

const buildCasesPerSize = (name, measureCase) => SIZES.map((count) => [`${name}, ${count}`, () => measureCase(count)]);

export const providerCases: Record<string, () => Promise<any>> = Object.fromEntries([
  ...buildCasesPerSize("plan", (count) => measurePlan(count, { latencyMs: getLatencyMs(count) })),
  ...buildCasesPerSize("Takoform v1 plan", (count) =>
    measurePlan(count, { latencyMs: getLatencyMs(count), hostOptions: { api: "takoform.com/v1" } }),
  ),
  ["first plan, 1000", () => measurePlan(1000, { isFirstPlan: true })],
  ["plan, 1000 blocks", () => measurePlan(1000, { separateBlocks: true })],
  ["plan, 10000 blocks", () => measurePlan(10_000, { separateBlocks: true })],
  ["plan, 5 of 10000", () => measurePlan(5, { spaceResourceCount: 10_000 })],
  ["plan, 50 of 10000", () => measurePlan(50, { spaceResourceCount: 10_000 })],
  ["plan, 1 of 500 KB", () => measurePlan(1, { value: "x".repeat(500_000) })],
  ["plan, 20 of 500 KB", () => measurePlan(20, { value: "x".repeat(500_000) })],
  ["plan, 1 with 200 definitions", measureManyDefinitions],
  ...buildCasesPerSize("typed plan", measureTypedPlan),
  ...[10, 100].map((parallelism) => [`create 100, parallelism ${parallelism}`, () => measureCreate(parallelism)]),
  ["create 1000", () => measureCreateCpu(false)],
  ["create 1000, private inputs", () => measureCreateCpu(true)],
  ...buildCasesPerSize("Interface reads", (count) =>
    measureReadCommand(count, buildSiteSeeds(count), () => ({ "main.tf": buildInterfaceConfig(count) }), "plan"),
  ),
  ["Interface reads from definitions, 1000", measureInterfaceReadsFromDefinitions],
  ...buildCasesPerSize("takoform_resources", (count) =>
    measureReadCommand(
      count,
      buildSeeds(count, ANYTHING_FORM, "r"),
      () => ({ "main.tf": `${REQUIRED_PROVIDERS} data "takoform_resources" "it" {}` }),
      "plan",
    ),
  ),
  ...buildCasesPerSize("takoform_interfaces", (count) =>
    measureReadCommand(
      count,
      buildSiteSeeds(count),
      () => ({ "main.tf": `${REQUIRED_PROVIDERS} data "takoform_interfaces" "it" {}` }),
      "plan",
    ),
  ),
  ...buildCasesPerSize("import", (count) =>
    measureReadCommand(
      count,
      buildSeeds(count, ANYTHING_FORM, "r"),
      (resources) => ({ "main.tf": buildGenericBlock(count) + "\n" + buildImportBlocks(resources) }),
      "plan",
    ),
  ),
  ...buildCasesPerSize("query", (count) =>
    measureReadCommand(
      count,
      buildSeeds(count, ANYTHING_FORM, "r"),
      () => ({ "main.tf": `${REQUIRED_PROVIDERS} provider "takoform" {}`, "all.tfquery.hcl": QUERY }),
      "query",
    ),
  ),
  ["publish 500 files", () => measurePublishing({ count: 500, bytes: 20_000, changedCount: 500, rounds: 3 })],
  ["publish 1 of 500 files", () => measurePublishing({ count: 500, bytes: 20_000, changedCount: 1, rounds: 9 })],
  ["publish 128 MiB in 8 files", () => measurePublishing({ count: 8, bytes: 2 ** 24, changedCount: 8, rounds: 1 })],
  [
    "publish 128 MiB in 512 files",
    () => measurePublishing({ count: 512, bytes: 2 ** 18, changedCount: 512, rounds: 1 }),
  ],
]);

/** The cases that do not start the provider. */
export const programCases: Record<string, () => Promise<any>> = Object.fromEntries([
  ...["list", "adopt"].flatMap((name) =>
    [1, 10_000].map((count) => [`takoform ${name}, ${count}`, () => measureCommand(name, count, getLatencyMs(count))]),
  ),
  ...buildCasesPerSize("CDKTF synthesis", measureSynthesis),
  ["CDKTF tsc, 1000", () => measureTypeCheck(1000)],
]);

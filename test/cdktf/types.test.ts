import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LIBRARIES } from "../../src/cdktf/libraries";
import { TAKOFORM_CLI_PATH } from "../../src/tools/mirror";
import { buildClosedSchema, buildCustomDefinition } from "../support/custom-forms";
import { createTempDirectory } from "../support/workspace";
import { rewriteLibraryImports, linkPackages, runProgram, runTypeCheck } from "./project";

const SETUP_SOURCE = `
  import { Token, TerraformStack } from "cdktf";
  import * as t from "terraform-provider-takoform/cdktf";
  import * as own from "./generated";
  declare const s: TerraformStack, text: string;
  const [w, db, kv] = [new t.ModuleWorker(s, "w"), new t.SqliteDatabase(s, "d"), new t.EdgeKvNamespace(s, "k")];
  const [bucket, queue] = [new t.ObjectBucket(s, "b"), new t.AtLeastOnceQueue(s, "q", { messageRetentionSeconds: 60 })];
  const v = { worker: w.uid, handlers: [] };
  const endpoint = new t.WorkerEndpoint(s, "e", { worker: w.uid });
  const api = new t.DataTakoformInterface(s, "i", { name: "http.request" });
  const topic = new own.Anything(s, "t");
  const takes = <T>(_: T) => {};`;

/** In each case, «valid|invalid» marks the code that compiles and the code that must cause a type error. */
const TYPE_ERROR_CASES = [
  'new t.WorkerVersion(s, "", { ...v, bucketBindings: [{ name: "A", resource: «bucket|db».uid }] })',
  'new t.WorkerEndpoint(s, "", { worker: w.«uid|name» })',
  'new t.WorkerEndpoint(s, "", { worker: «text|kv.uid» })',
  'new t.WorkerDeployment(s, "", { worker: w.uid, versions: [{ workerVersion: «new t.WorkerVersion(s, "", v)|w».uid, weight: 1 }] })',
  'new t.WorkerVersion(s, "", { ...v, handlers: ["fetch", "«scheduled|cron»"] })',
  'new t.WorkerVersion(s, "", { ...v, formVersion: "«0.6.0|0.4.0»" })',
  'new t.WorkerVersion(s, "", { ...v, assets: { bundle: text, runWorkerFirst: false, notFoundHandling: "«none|spa»" } })',
  'new t.StaticSite(s, "", { files: { "a.html": «"a"|1» } })',
  "takes<string>(endpoint.output.«url|uri»)",
  "takes<«number|string»>(kv.observed.maxKeyBytes)",
  "takes<string>(api.values.«endpoint|endpont»)",
  'takes<«number|string»>(api.valuesAs({ port: "number" }).port)',
  'new t.Worker(s, "", { entry: "a", bindings: { A: «kv|kv.uid» } })',
  'new t.Worker(s, "", { entry: "a", bindings: { A: «new own.ObjectBucket(s, "")|endpoint» } })',
  'new t.Worker(s, "", { entry: "a", consumes: [«queue|kv»] })',
  'new t.Worker(s, "", { entry: "a", consumes: [{ queue, deadLetterQueue: «queue|db» }] })',
  'new t.Worker(s, "", { entry: "a", bindings: { DB: db, KV: kv }, migrations: { «DB|KV»: "m" } })',
  'new t.Worker(s, "", { entry: "a"«|, directory: "b"» })',
  'new own.Anything(s, "", { note: «null|1» })',
  'new own.Anything(s, "", { level: "«low|lowest»" })',
  'new own.Anything(s, "", { either: «7|{}» })',
  'new own.Anything(s, "", { targets: { web: { portNumber: 1, scheme: "«tcp|udp»" } } })',
  'new own.Anything(s, "", { steps: [1, { «run|rnu»: "a" }] })',
  'new own.Anything(s, "", { tls: «null|true» })',
  "takes<number>(topic.output.broker.«port|prot»)",
];

/** Code written for the 0.1.0 bindings, which must still compile. */
const BACKWARD_COMPATIBLE_SOURCE = `
  const handlers: string[] = ["fetch"];
  const config: t.WorkerVersionConfig = { worker: text, handlers, formVersion: text, vars: { a: [null] } };
  const versions: t.WorkerVersion[] = [new t.WorkerVersion(s, "", config), new t.WorkerVersion(s, "", v)];
  new t.WorkerVersion(s, "", { worker: text, handlers: Token.asList(text), vars: Token.asAnyMap(text) });
  class Mine extends t.WorkerVersion { constructor(given: t.WorkerVersionConfig) { super(s, "", given); } }
  takes<string>(t.stringAt(endpoint.output, "url") + endpoint.output.lookup("url") + w.name + versions + Mine);
  versions[0].handlers = handlers;`;

const SPEC = buildClosedSchema({
  note: { type: ["string", "null"] },
  level: { enum: ["low", "high"] },
  either: { type: ["string", "integer"] },
  targets: {
    type: "object",
    additionalProperties: buildClosedSchema({ portNumber: { type: "integer" }, scheme: { enum: ["tcp"] } }),
  },
  steps: {
    type: "array",
    items: { anyOf: [{ type: "integer" }, buildClosedSchema({ run: { type: "string" } }, ["run"])] },
  },
  tls: { ...buildClosedSchema({ on: { type: "boolean" } }), nullable: true },
});

test.concurrent.each(LIBRARIES)(
  "%s bindings reject each invalid case in tsc and accept each valid case",
  async (library) => {
    const projectDirectory = createTempDirectory("types");
    linkPackages(projectDirectory);
    mkdirSync(join(projectDirectory, "takoform-forms"));
    const output = buildClosedSchema({ broker: buildClosedSchema({ port: { type: "integer" } }) });
    writeFileSync(join(projectDirectory, "takoform-forms/a.json"), buildCustomDefinition(SPEC, { output }));
    await runProgram(projectDirectory, process.execPath, [
      TAKOFORM_CLI_PATH,
      "bindings",
      "--out",
      "generated",
      ...(library === "cdktn" ? ["--cdktn"] : []),
    ]);

    const lines = TYPE_ERROR_CASES.map((testCase) =>
      ["$1", "$2"]
        .map((replacement) => testCase.replace(/«(.*?)\|(.*?)»/, replacement))
        .join(";\n// @ts-expect-error\n"),
    );
    writeFileSync(
      join(projectDirectory, "main.ts"),
      rewriteLibraryImports(library, [SETUP_SOURCE, ...lines, BACKWARD_COMPATIBLE_SOURCE].join(";\n")),
    );
    expect(await runTypeCheck(projectDirectory, "--module", "node16", "--skipLibCheck", "main.ts")).toBe("");
  },
);

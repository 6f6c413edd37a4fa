// Data that version 0.2.0 stored must lead to the same decisions, and must still be written with the same keys.
import { createHash } from "node:crypto";
import { cpSync, readFileSync, readdirSync, realpathSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Agent, request } from "undici";
import {
  SAMPLES_DIRECTORY,
  buildJournaledBlock,
  createSampleFixture,
  readSample,
  writeStoredData,
} from "../stored-formats/samples";
import { cliSupports, testEachCli, type Fixture } from "../support/scenario";
import { createTempDirectory } from "../support/workspace";

const JOURNAL_FILE_NAMES = readdirSync(join(SAMPLES_DIRECTORY, "journal"));

function copyHostSample() {
  const dataDirectory = createTempDirectory("host");
  cpSync(join(SAMPLES_DIRECTORY, "host"), dataDirectory, { recursive: true });
  // Retain the Operations indefinitely, so that the results do not depend on the current date.
  const database = new DatabaseSync(join(dataDirectory, "host.db"));
  database.exec(`UPDATE operations SET discard_at = ${Date.UTC(2999, 0)}`);
  database.close();
  return dataDirectory;
}

function defineSampleScenario(
  title: string,
  body: (fixture: Fixture) => Promise<void>,
  createDataDirectory = copyHostSample,
) {
  testEachCli(title, { needs: cliSupports.writeOnly }, async (cli) => {
    const fixture = await createSampleFixture(cli, createDataDirectory());
    await body(fixture).finally(() => fixture.close());
  });
}

defineSampleScenario("the state, the Form definition and the Host data give the same plan", async (fixture) => {
  const { tf, takeMutations } = fixture;
  tf.writeFile("terraform.tfstate", readSample("state.json"));
  const config = readSample("main.tf");
  // Only the two tainted resources have a change.
  const expectedActions = { "takoform_resource.failed": "replace", "takoform_resource.unready": "replace" };
  for (const refresh of ["-refresh=false", "-refresh=true"])
    expect((await tf.plan(config, refresh)).actions).toEqual(expectedActions);
  expect(takeMutations()).toEqual([]);

  // The stored `omitted` pointers prevent an update that would overwrite a value that is not in state.
  const output = await tf.planExpectingFailure(config.replace("ignore_changes = [spec]", ""), "-refresh=false");
  expect(output).toContain("spec.out.token");
});

defineSampleScenario("the Host data keeps its generated token and its site password", async ({ host, connection }) => {
  expect(connection.token).toBe("tk_CZ4-63AYPt-ZJ3lA1fgugHAyYemefKuT7I_a2OsR7hY");
  const dispatcher = new Agent({ connect: { ca: readFileSync(connection.caFile) } });
  const getStatus = async (password: string) => {
    const headers = { authorization: `Basic ${btoa(`user:${password}`)}` };
    return (await request(`${host.contentOrigin}/default/staff/`, { dispatcher, headers })).statusCode;
  };
  expect([await getStatus("sample-password"), await getStatus("incorrect")]).toEqual([200, 401]);
  await dispatcher.destroy();
});

/**
 * Copies the journal sample, and replaces the values that depend on the port, the directory and the date. The hashed
 * value is written out here so that it does not depend on the code under test.
 */
function installJournalSample({ tf, connection }: Fixture) {
  const directory = realpathSync(tf.dir);
  const statePath = join(directory, "terraform.tfstate");
  const hashJson = (value: unknown) => createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
  tf.writeFile(".terraform/takoform/folder", readSample("directory-id"));
  for (const name of JOURNAL_FILE_NAMES) {
    const text = readSample(`journal/${name}`)
      .replaceAll(/(?<="host":")[^"]+/g, connection.endpoint)
      .replaceAll(/(?<="backend":")\w+/g, hashJson({ place: [statePath, statePath], type: "local" }))
      .replaceAll(/(?<="setup":")\w+/g, hashJson(["local", {}, directory, {}]))
      .replaceAll(/(?<="sentAt":")[^"]+/g, new Date().toISOString());
    // An old modification time shows that the writer's heartbeat has stopped.
    utimesSync(tf.writeFile(`.terraform/takoform/journal/${name}`, text), 0, 0);
  }
}

const TARGET_RETURNED = ["-target=takoform_resource.returned"];
for (const [decision, label, condition, args, environment] of [
  ["resume", "open", "an open entry", [], {}],
  ["resume", "reopened", "a reopened entry", [], {}],
  ["resume", "returned", "a killed writer's returned entry after a full plan", [], {}],
  ["stop", "returned", "a killed writer's returned entry after a targeted plan", TARGET_RETURNED, {}],
  ["stop", "shared", "an entry that another state has imported", [], {}],
  ["stop", "open", "an open entry of another state file", ["-state=other.tfstate"], {}],
  ["ignore", "open", "an open entry of another workspace", [], { TF_WORKSPACE: "green" }],
] as const) {
  defineSampleScenario(`the decision is "${decision}" for ${condition}`, async (fixture) => {
    const { tf, externalClient } = fixture;
    const listUids = async () =>
      (await externalClient.listResources()).filter(({ name }) => name.startsWith(`${label}-`)).map(({ uid }) => uid);
    installJournalSample(fixture);
    Object.assign(tf.env, environment);
    const [storedUid] = await listUids();
    const { code, text } = await tf.write(buildJournaledBlock(label)).run("apply", "-auto-approve", ...args);

    expect({
      exitCode: code,
      resourceCount: (await listUids()).length,
      isInState: tf.listUids().includes(storedUid),
      isInError: text.split("Error:").slice(1).join().includes(storedUid),
    }).toEqual({
      exitCode: decision === "stop" ? 1 : 0,
      resourceCount: decision === "ignore" ? 2 : 1,
      isInState: decision === "resume",
      isInError: decision === "stop",
    });
  });
}

/** Returns the sorted, distinct paths of the leaves of `value`. All elements of an array share one path. */
function listKeyPaths(value: unknown, prefix = ""): string[] {
  if (typeof value !== "object" || value === null) return [prefix];
  const paths = Object.entries(value).flatMap(([key, child]) =>
    listKeyPaths(child, Array.isArray(value) ? prefix : `${prefix}/${key}`),
  );
  return paths.length > 0 ? [...new Set(paths)].sort() : [prefix];
}

/** Returns the keys of each resource, and the private state without the values that differ between runs. */
function summarizeState(stateText: string) {
  return JSON.parse(stateText).resources.map(({ name, instances: [instance] }) => {
    const privateState = JSON.parse(atob(instance.private));
    // An attribute that a sample lacks is null when Terraform loads it.
    const attributes = { allowance_id: null, offering_price: null, ...instance.attributes };
    return {
      name,
      schemaVersion: instance.schema_version,
      attributeKeys: listKeyPaths(attributes),
      privateKeys: listKeyPaths(privateState),
      privateValues: { ...privateState, host: undefined, lastOperation: undefined, failure: undefined },
    };
  });
}

/** Returns the name pattern and the record keys of each journal file. */
function summarizeJournal(paths: string[]) {
  const summarizeFile = (path: string) => {
    const pattern = basename(path)
      .replaceAll(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, "<uuid>")
      .replace(/[0-9a-f]{12}_\d+_[^_]+_[0-9a-f]{8}-\d+/, "<writer>");
    const lines = path.endsWith(".jsonl") ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];
    return [pattern, ...listKeyPaths(lines.map((line) => JSON.parse(line)))].join(" ");
  };
  return paths.map(summarizeFile).sort();
}

/** Returns the columns and JSON keys of each table, and the stored digests that do not depend on the Host's key. */
function summarizeHostData(dataDirectory: string) {
  const database = new DatabaseSync(join(dataDirectory, "host.db"));
  const selectRows = (sql: string) => database.prepare(sql).all() as Record<string, any>[];
  const parseColumn = ([column, value]: [string, unknown]) => [
    column,
    typeof value === "string" && value.startsWith("{") ? JSON.parse(value) : value,
  ];
  const tableKeys = selectRows("SELECT name FROM sqlite_master WHERE type = 'table'").map(({ name }) => {
    const rows = selectRows(`SELECT * FROM ${name}`).map((row) => Object.entries(row).map(parseColumn));
    return [name, listKeyPaths(rows.map((row) => Object.fromEntries(row)))];
  });
  const digests = [
    ...selectRows("SELECT record ->> 'fingerprint' AS digest FROM operations WHERE key = 'sample-idempotency-key'"),
    ...selectRows("SELECT document ->> 'form' AS digest FROM declarations WHERE resource_kind = 'Topic'"),
  ].map(({ digest }) => digest);
  database.close();
  const formatVersion = readFileSync(join(dataDirectory, "format-version"), "utf8");
  return { formatVersion, tableKeys: Object.fromEntries(tableKeys), digests };
}

defineSampleScenario(
  "the state, the journal and the Host data are written with the keys of the samples",
  async (fixture) => {
    expect(summarizeState(await writeStoredData(fixture))).toEqual(summarizeState(readSample("state.json")));
    const samplePaths = JOURNAL_FILE_NAMES.map((name) => join(SAMPLES_DIRECTORY, "journal", name));
    expect(summarizeJournal(fixture.tf.listJournalFiles())).toEqual(summarizeJournal(samplePaths));
    expect(summarizeHostData(fixture.dataDir)).toEqual(summarizeHostData(copyHostSample()));
  },
  () => createTempDirectory("host"),
);

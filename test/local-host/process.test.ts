import { spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import {
  TestClient,
  registerCleanup,
  buildEntryRequest,
  waitUntil,
  expectProblem,
  createTempDirectory,
  buildSiteRequest,
} from "./harness";

function spawnHost(...args: string[]) {
  const child = spawn(process.execPath, ["--import", "tsx", join(__dirname, "host-process.ts"), ...args]);
  const exited = once(child, "close");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  const stopProcess = (signal: NodeJS.Signals = "SIGKILL") => (child.kill(signal), exited);
  registerCleanup(stopProcess);
  return {
    exited,
    stopProcess,
    waitForOutput: (expectedText: string) =>
      waitUntil(
        async () => log,
        (text) => text.includes(expectedText),
      ),
  };
}

async function startHostProcess(dataDir: string, ...args: string[]) {
  const host = spawnHost(...args);
  await host.waitForOutput("listening");
  return { ...host, api: new TestClient(JSON.parse(readFileSync(join(dataDir, "connection.json"), "utf8"))) };
}
const startCommand = (dataDir: string, ...flags: string[]) =>
  startHostProcess(dataDir, "--port", "0", "--data", dataDir, ...flags);

test.each([
  ["acceptance", "queued", "queued", 404],
  ["dispatch", "dispatched", "running", 404],
  ["backend success", "applied", "running", 200],
])(
  "a lost response and SIGKILL after %s result in exactly one Resource",
  async (_name, stage, status, contentStatus) => {
    const [dataDir, key] = [createTempDirectory(), randomUUID()];
    const firstHost = await startHostProcess(dataDir, "hold", stage, dataDir);
    const completedOperation = await firstHost.api.waitForStatus(
      (await firstHost.api.create(buildSiteRequest("earlier"))).body.id,
      "succeeded",
    );
    const url = (await firstHost.api.read(completedOperation.resourceUid)).output.url.replace("earlier", "held");

    await expect(firstHost.api.create(buildSiteRequest("held", "secret"), key)).rejects.toThrow();
    const pausedOperation = await firstHost.api.getOperation(
      /holding (\S+)/.exec(await firstHost.waitForOutput("holding"))![1],
    );
    expect([pausedOperation.status, (await firstHost.api.fetchContent(url, "secret")).status]).toEqual([
      status,
      contentStatus,
    ]);
    expect(await firstHost.stopProcess("SIGKILL")).toEqual([null, "SIGKILL"]);

    const { api } = await startCommand(dataDir);
    const finished = await api.waitForStatus(pausedOperation.id, "succeeded");
    expect(finished).toMatchObject({
      resourceUid: pausedOperation.resourceUid,
      generation: 1,
      createdAt: pausedOperation.createdAt,
    });
    expect((await api.create(buildSiteRequest("held", "secret"), key)).body).toEqual(finished);
    expect(await api.getOperation(completedOperation.id)).toEqual(completedOperation);
    expect(await api.listNames()).toEqual(["earlier", "held"]);
    expect([(await api.fetchContent(url)).status, (await api.fetchContent(url, "secret")).status]).toEqual([401, 200]);
  },
);

test("a canary secret is in no response, log or file, and the token is only in connection.json", async () => {
  const [dataDir, canary, key] = [createTempDirectory(), `canary-${randomUUID()}`, randomUUID()];
  const { api, waitForOutput, stopProcess } = await startHostProcess(dataDir, "hold", "queued", dataDir);
  const { id, resourceUid } = await api.waitForStatus(
    (await api.create(buildSiteRequest("a", canary), key)).body.id,
    "succeeded",
  );
  await api.create(buildSiteRequest("held", canary)).catch(() => undefined);
  await api.create(buildSiteRequest("b", canary), key);
  await api.create({ ...buildEntryRequest("c"), privateInputs: { PASSWORD: canary } });
  await api.create({ ...buildSiteRequest("c"), privateInputs: { OTHER: canary } });
  await api.create({ ...buildSiteRequest("c"), privateInputs: { PASSWORD: [canary] } });
  await api.create(JSON.stringify(buildSiteRequest("c", canary)).slice(0, -3));
  await api.send("POST", "/previews", { action: "create", input: buildSiteRequest("a", canary) });
  await api.replenish(id, { PASSWORD: canary });
  await api.get("/apis/forms.takoform.com/v1alpha2/interfaces?space=default");
  await api.get("/resources");
  expect((await api.fetchContent((await api.read(resourceUid)).output.url, canary)).status).toBe(200);
  const log = await waitForOutput("holding");
  await stopProcess();

  const sources = [
    ["responses", JSON.stringify(api.responses)],
    ["log", log],
    ...readdirSync(dataDir).map((file) => [file, readFileSync(join(dataDir, file), "latin1")]),
  ];
  const findSourcesContaining = (text: string) =>
    sources.filter(([, contents]) => contents.includes(text)).map(([sourceName]) => sourceName);
  const encodings = [canary, JSON.stringify({ PASSWORD: canary })].flatMap((text) =>
    (["hex", "base64url"] as const).flatMap((encoding) => [
      Buffer.from(text).toString(encoding),
      createHash("sha256").update(text).digest(encoding),
    ]),
  );
  expect(findSourcesContaining(resourceUid)).toContain("host.db-wal");
  expect([canary, ...encodings].flatMap(findSourcesContaining)).toEqual([]);
  expect(findSourcesContaining(api.connection.token)).toEqual(["connection.json"]);
});

test("the command prints its settings and limitations, locks its data directory and exits on SIGINT", async () => {
  const dataDir = createTempDirectory();
  const { api, waitForOutput, stopProcess } = await startCommand(dataDir, "--simulate-edge");
  const banner = await waitForOutput("ca_file");
  for (const expectedText of [api.connection.endpoint, "connection.json", "no Worker runs"])
    expect(banner).toContain(expectedText);
  expect(banner).not.toContain(api.connection.token);
  await expectProblem(
    api.create({ ...buildEntryRequest("a"), form: "https://edge.forms.takoform.com/forms/ModuleWorker/0.3.0/" }),
    "invalid_spec",
  );
  await spawnHost("--port", "0", "--data", dataDir).waitForOutput("(host_data_locked)");
  expect(await stopProcess("SIGINT")).toEqual([0, null]);
});

test("the command serves the protocol that --api selects", async () => {
  const { api, waitForOutput } = await startCommand(createTempDirectory(), "--api", "takoform.com/v1");
  await waitForOutput("takoform.com/v1");
  expect((await api.get("/.well-known/takoform")).body.api).toBe("takoform.com/v1");
});

test("the command rejects an invalid --port value", async () => {
  const { exited, waitForOutput } = spawnHost("--port", "80a");
  await waitForOutput("0 to 65535");
  expect(await exited).toEqual([1, null]);
});

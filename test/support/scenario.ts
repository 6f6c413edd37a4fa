// Runs a test on the installed CLIs and on both protocols, each time against a separate local Host.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ApiVersion } from "../../schemas/grammar";
import { connect } from "../../src/sdk";
import { startGateway } from "./gateway";
import { inferApi, selectCombinations } from "./protocol-matrix";
import { startStateServer } from "./state-server";
import { startTestHost, type TestHostOptions } from "./test-host";
import { Workspace, buildConnectionEnv, installation, createTempDirectory } from "./workspace";

export { HOST_API_V2, TAKOFORM_V1 } from "./protocol-matrix";

export const ANYTHING_FORM_URL = "https://forms.test.example/Anything/1.0.0";
export const ENTRY_FORM_URL = "https://forms.takoform.example/KeyValueEntry/1.0.0";
export const SITE_FORM_URL = "https://forms.takoform.example/StaticSite/1.0.0";

/** Builds a `takoform_resource.<label>` block for a Form that accepts any spec. `name` defaults to `label`. */
export const buildResourceBlock = (body = "", label = "it") =>
  `resource "takoform_resource" "${label}" {\n form = "${ANYTHING_FORM_URL}"\n ${/^\s*name(_prefix)? *=/m.test(body) ? "" : `name = "${label}"`}\n ${body}\n}\n`;
export const RESOURCE_ADDRESS = "takoform_resource.it";

export async function waitUntil(condition) {
  for (let attemptCount = 0; attemptCount < 1200; attemptCount++, await sleep(50)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`Timed out waiting for the condition ${condition}`);
}

/** Returns the generation that a mutation expects. The header's name depends on the protocol. */
export const getExpectedGeneration = ({ headers }) =>
  headers["takoform-expected-generation"] ?? headers["expected-generation"];

export const cliSupports = {
  writeOnly: ({ minor }) => minor >= 11,
  moveAcrossTypes: ({ name, minor }) => minor >= (name === "tofu" ? 10 : 8),
  launcher: ({ nativeEnv }) => !nativeEnv,
  identity: ({ minor }) => minor >= 12,
  query: ({ name, minor }) => name === "terraform" && minor >= 14,
};

export async function createFixture(
  cli,
  { gateway: withGateway = false, ...options }: Partial<TestHostOptions> & { gateway?: boolean } = {},
) {
  const requests: any[] = [];
  const receivedSecrets: Record<string, any> = {};
  const { dataDir = createTempDirectory("host") } = options;
  const host = await startTestHost({
    dataDir,
    formsDir: join(__dirname, "forms"),
    completeBeforeResponse: true,
    backends: {
      [ANYTHING_FORM_URL]: {
        apply({ resource, spec, secrets }) {
          receivedSecrets[resource.name] = secrets;
          return { observed: { ready: true }, output: { made: `from-${resource.name}`, value: spec.out ?? null } };
        },
      },
    },
    onRequest: (request) => request.headers["x-external-client"] || requests.push(request),
    ...options,
  });
  const gateway = (withGateway ? await startGateway(host) : undefined) as Awaited<ReturnType<typeof startGateway>>;
  const connection = { ...host.connection, ...(gateway && { endpoint: gateway.endpoint, caFile: gateway.caFile }) };
  const client = connect({ ...host.connection, headers: { "x-external-client": "1" } }).host;
  await client.discovery();
  requests.length = 0;

  const stateServer = await startStateServer();
  const workspaces: Workspace[] = [];
  const createWorkspace = () => workspaces[workspaces.push(new Workspace(cli, buildConnectionEnv(connection))) - 1];
  const waitForOperation = async ({ operation }) => {
    await waitUntil(async () =>
      ["succeeded", "failed"].includes((await client.operation(operation.id)).operation.status),
    );
    return operation.resourceUid;
  };

  return {
    cli,
    /** The protocol that the Host serves. */
    api: host.api,
    host,
    dataDir,
    gateway,
    connection,
    tf: createWorkspace(),
    createWorkspace,
    stateServer,
    /** The requests that the Host received, except those of `externalClient`. */
    requests,
    /** The private inputs that the backend last received for each Resource, keyed by Resource name. */
    receivedSecrets,
    /** Clears `requests` and returns the creates, updates and deletes that it contained. */
    takeMutations: () =>
      requests.splice(0).filter(({ method, path }) => method !== "GET" && path.includes("/resources")),
    /** A client that reads and changes Resources outside Terraform. */
    externalClient: {
      client,
      listResources: (): Promise<any[]> => Array.fromAsync(client.resources()),
      async listUids() {
        return (await this.listResources()).map(({ uid }) => uid).sort();
      },
      create: async (name, spec = {}, overrides = {}) =>
        waitForOperation(
          await client.submitCreate(
            { form: ANYTHING_FORM_URL, space: connection.space, name, spec, ...overrides },
            { key: randomUUID() },
          ),
        ),
      /** Increments the generation on both protocols, even if `spec` is unchanged. */
      update: async (uid, spec) =>
        waitForOperation(
          (await client.submitUpdate(await client.resource(uid), { spec, force: true }, { key: randomUUID() }))!,
        ),
      startDelete: async (uid) => client.submitDelete(await client.resource(uid), { key: randomUUID() }),
      async delete(uid) {
        return waitForOperation(await this.startDelete(uid));
      },
      waitUntilIdle: (uid) => waitUntil(async () => (await client.resource(uid)).phase === "idle"),
    },
    async close() {
      for (const childProcess of workspaces.flatMap(({ started }) => started)) childProcess.signalGroup("SIGKILL");
      stateServer.close();
      await gateway?.close();
      await host.close();
    },
  };
}

export type Fixture = Awaited<ReturnType<typeof createFixture>>;
type ScenarioBody = (fixture: Fixture) => Promise<void>;
type CliSelection = { needs?: (cli) => boolean; clis?: any[] };
type ScenarioOptions = Parameters<typeof createFixture>[1] & CliSelection;

/** Defines a test for each combination of CLI and protocol that `selectCombinations` returns. `api` pins a protocol. */
export function scenario(title: string, ...args: [ScenarioBody] | [ScenarioOptions, ScenarioBody]) {
  const [{ needs, clis, ...options }, body] = args.length === 1 ? [{} as ScenarioOptions, args[0]] : args;
  testEachCombination(title, { needs, clis, api: inferApi(options) }, async (cli, api) => {
    const fixture = await createFixture(cli, { ...options, api });
    try {
      await body(fixture);
    } finally {
      await fixture.close();
    }
  });
}

/** Like `scenario`, for a test that creates its own fixtures. */
export function testEachCombination(
  title: string,
  { api: pinnedApi, ...selection }: CliSelection & { api?: ApiVersion },
  body: (cli, api: ApiVersion) => Promise<void>,
) {
  const clis = selectClisOrSkip(title, selection);
  const combinations = selectCombinations(title, clis, pinnedApi, process.env);
  if (clis.length > 0 && combinations.length === 0)
    test.skip(`${title} (${pinnedApi}; skipped: TEST_API selects the other protocol)`, () => {});
  for (const { cli, api } of combinations)
    test.concurrent(`${title} (${formatCliName(cli)}, ${api})`, () => body(cli, api));
}

/**
 * Returns the CLIs that satisfy `needs`. Registers a skipped test, with the reason in its title, for each CLI that does
 * not, or one if `clis` is empty. Call it while tests are being defined.
 */
export function selectClisOrSkip(title: string, { needs = () => true, clis = installation.clis }: CliSelection): any[] {
  // An index into an empty list of CLIs gives `undefined`.
  const installedClis = clis.filter(Boolean);
  if (installedClis.length === 0) test.skip(`${title} (skipped: no CLI from TEST_CLIS or TEST_OLD_CLI fits)`, () => {});
  const featureName = Object.entries(cliSupports).find(([, predicate]) => predicate === needs)?.[0];
  const reason = featureName ? `the CLI lacks ${featureName}` : "the test does not apply to this CLI";
  for (const cli of installedClis.filter((cli) => !needs(cli)))
    test.skip(`${title} (${formatCliName(cli)}; skipped: ${reason})`, () => {});
  return installedClis.filter(needs);
}

/** Defines one concurrent test for each selected CLI, without a Host. */
export function testEachCli(title: string, selection: CliSelection, body: (cli) => Promise<void>) {
  for (const cli of selectClisOrSkip(title, selection))
    test.concurrent(`${title} (${formatCliName(cli)})`, () => body(cli));
}

const formatCliName = (cli) => `${cli.name} 1.${cli.minor}${cli.nativeEnv ? ", native" : ""}`;

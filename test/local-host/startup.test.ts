import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import {
  TestClient,
  TWO_PRINCIPALS,
  registerCleanup,
  createFormsDirectory,
  createTempDirectory,
  buildSiteRequest,
  startFixture,
} from "./harness";

async function occupyPort(port = 0) {
  const server = createServer();
  await once(server.listen(port, "127.0.0.1"), "listening");
  registerCleanup(() => server.close());
  return (server.address() as any).port;
}

function createDirectoryWithFile(file: string, contents: string) {
  const dataDir = createTempDirectory();
  writeFileSync(join(dataDir, file), contents);
  return dataDir;
}

test("connection.json has mode 0600 and is rewritten after a token rotation", async () => {
  const { host, dataDir } = await startFixture();
  const file = join(dataDir, "connection.json");
  host.rotateToken();
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(host.connection);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("the Host writes .gitignore only in a data directory that it creates", async () => {
  const { dataDir: existingDirectory } = await startFixture();
  const { dataDir: createdDirectory } = await startFixture({ dataDir: join(existingDirectory, "new") });
  expect(readFileSync(join(createdDirectory, ".gitignore"), "utf8")).toBe("*\n");
  expect(existsSync(join(existingDirectory, ".gitignore"))).toBe(false);
});

test("connection.json lists additional principals under others", async () => {
  const { host } = await startFixture({ principals: TWO_PRINCIPALS });
  const { others } = JSON.parse(readFileSync(host.connectionFile, "utf8"));
  expect(await new TestClient(others.bob).listNames("?space=bobs")).toEqual([]);
});

test("a restart preserves the token, the certificate, the Resources and their URLs", async () => {
  const { api: apiBeforeRestart, host, dataDir } = await startFixture();
  const resource = await apiBeforeRestart.createAndRead(buildSiteRequest("a", "secret"));
  const api = new TestClient(host.connection);
  await host.close();
  await startFixture({ dataDir, port: Number(new URL(api.connection.endpoint).port) });
  expect(await api.read(resource.uid)).toEqual(resource);
  expect((await api.fetchContent(resource.output.url, "secret")).status).toBe(200);
});

test("startup issues a new certificate if the CA file is missing", async () => {
  const { host, dataDir } = await startFixture();
  await host.close();
  rmSync(host.connection.caFile);
  expect(await (await startFixture({ dataDir })).api.listNames()).toEqual([]);
});

test("a connection that never starts its TLS handshake does not block close()", async () => {
  const { api, host } = await startFixture();
  const socket = connect(Number(new URL(api.connection.endpoint).port), "127.0.0.1").resume();
  await once(socket, "connect");
  await api.listNames();
  await Promise.all([host.close(), once(socket, "close")]);
  await expect(api.listNames()).rejects.toThrow();
});

test("a configuration file with a byte-order mark and CRLF loads, and options override its settings", async () => {
  const settings = {
    principals: [{ name: "ci", spaces: ["test"] }],
    limits: { maxPageSize: 7 },
    capabilities: { previews: false },
  };
  const dataDir = createDirectoryWithFile(
    "config.json",
    `\ufeff${JSON.stringify(settings, null, 2).replaceAll("\n", "\r\n")}\r\n`,
  );
  const { api } = await startFixture({ dataDir, capabilities: { offerings: true } });
  expect(api.connection.space).toBe("test");
  expect((await api.get("/.well-known/takoform/v2")).body).toMatchObject({
    limits: { maxPageSize: 7, maxRequestBytes: 1_048_576 },
    capabilities: { offerings: true, previews: true },
  });
});

describe("startup errors state the cause and the fix", () => {
  const buildPrincipal = (name: string, overrides = {}) => ({ name, spaces: [name], ...overrides });

  test.each<[unknown, RegExp]>([
    ['{\n"limits": }', /syntax error.*line 2/],
    [[], /top level/],
    [{ principal: [] }, /"principal"/],
    [{ principals: [] }, /\/principals/],
    [{ limits: { maxPageSize: 0 } }, /\/limits\/maxPageSize/],
    [
      { principals: [buildPrincipal("a"), buildPrincipal("b", { spaces: ["a"] })] },
      /\/principals\/1\/spaces\/0: this Space is already used/,
    ],
    [
      { principals: [buildPrincipal("a", { tokens: ["t"] }), buildPrincipal("b", { tokens: ["t"] })] },
      /token is already used/,
    ],
    [
      {
        offerings: [
          { id: "a", revision: "1" },
          { id: "a", revision: "2" },
        ],
      },
      /\/offerings\/1\/id/,
    ],
  ])("the configuration %j is invalid", async (settings, expectedMessage) => {
    const dataDir = createDirectoryWithFile(
      "config.json",
      typeof settings === "string" ? settings : JSON.stringify(settings),
    );
    await expect(startFixture({ dataDir })).rejects.toThrow(new RegExp(`config\\.json.*${expectedMessage.source}`));
  });

  test("the configuration file does not exist", async () => {
    await expect(startFixture({ configFile: "absent.json" })).rejects.toThrow(
      /\(host_config_unreadable\).*absent\.json/,
    );
  });

  test("a Form definition is invalid", async () => {
    const formsDir = createFormsDirectory({
      Thing: {
        interfaces: [
          { name: "x", version: "1" },
          { name: "x", version: "1" },
        ],
      },
    });
    await expect(startFixture({ formsDir })).rejects.toThrow(/Thing\.json[^]*\/interfaces\/1/);
  });

  test("the API port is in use, and the failure releases the data directory lock", async () => {
    const [dataDir, port] = [createTempDirectory(), await occupyPort()];
    await expect(startFixture({ dataDir, port })).rejects.toThrow(new RegExp(`host_port_in_use.*${port}[^]*--port`));
    await startFixture({ dataDir });
  });

  test("the content port is in use", async () => {
    const { host, dataDir } = await startFixture();
    const [{ output }] = host.seed([buildSiteRequest("a")]);
    await host.close();
    await occupyPort(Number(new URL(output.url as string).port));
    await expect(startFixture({ dataDir })).rejects.toThrow(/\(host_port_in_use\)[^]*contentPort/);
  });

  test("another Host has locked the data directory", async () => {
    const { api, dataDir } = await startFixture();
    await expect(startFixture({ dataDir })).rejects.toThrow("(host_data_locked)");
    expect(readdirSync(dataDir).filter((name) => name.startsWith("lock"))).toEqual(["lock"]);
    await api.createAndRead(buildSiteRequest("a"));
  });

  test("the data directory has an unsupported format or a corrupt database, or is a file", async () => {
    expect(readFileSync(join((await startFixture()).dataDir, "format-version"), "utf8")).toBe("1\n");
    await expect(startFixture({ dataDir: createDirectoryWithFile("format-version", "99\n") })).rejects.toThrow(
      /\(host_data_format_unsupported\).*"99"/,
    );
    const corruptDirectory = createDirectoryWithFile("host.db", "x".repeat(4096));
    writeFileSync(join(corruptDirectory, "secret.key"), "key");
    await expect(startFixture({ dataDir: corruptDirectory })).rejects.toThrow(/\(host_database_unreadable\).*host\.db/);
    await expect(startFixture({ dataDir: join(createDirectoryWithFile("file", ""), "file") })).rejects.toThrow(
      "(host_data_unwritable)",
    );
  });

  test.each([
    ["missing", (file: string) => rmSync(file)],
    ["empty", (file: string) => writeFileSync(file, "")],
  ])("secret.key is %s in an existing data directory", async (_, damageFile) => {
    const { host, dataDir } = await startFixture();
    await host.close();
    const file = join(dataDir, "secret.key");
    const key = readFileSync(file);
    damageFile(file);
    for (let attempt = 0; attempt < 2; attempt++)
      await expect(startFixture({ dataDir })).rejects.toThrow(/\(host_key_missing\).*secret\.key/);
    writeFileSync(file, key);
    expect((await startFixture({ dataDir })).host.connection.token).toBe(host.connection.token);
  });
});

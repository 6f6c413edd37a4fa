import { Client, credentials } from "@grpc/grpc-js";
import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createDiagnostic } from "../../provider/diagnostics";
import { formatNestedDiagnostic } from "../../provider/diagnostics/nested";
import { installTempMirror } from "../../src/tools/mirror";
import { createSelfSignedCertificate } from "../support/gateway";
import { createForkingShim, buildSlowResourceBlock } from "../support/kill-apply";
import { RESOURCE_ADDRESS, buildResourceBlock, cliSupports, scenario, waitUntil } from "../support/scenario";
import { installation, createTempDirectory, startProcess } from "../support/workspace";

const PROVIDER_PATH = join(__dirname, "../../dist/provider/terraform-provider-takoform");
const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

const isRunning = (pid) => {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" }).includes("Z");
  } catch {
    return false;
  }
};

async function startProvider(env = {}) {
  const clientCertificate = await createSelfSignedCertificate();
  const plugin = startProcess(PROVIDER_PATH, [], {
    env: {
      ...process.env,
      ...installation.env,
      TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE,
      PLUGIN_CLIENT_CERT: clientCertificate.cert,
      ...env,
    },
  });
  const handshake = String((await once(plugin.child.stdout, "data"))[0]);
  const [, , , socket, , der] = handshake.trim().split("|");
  const certificate = new X509Certificate(Buffer.from(der, "base64"));
  const connectClient = ({ key, cert } = clientCertificate) =>
    new Client(
      `unix:${socket}`,
      credentials.createSsl(Buffer.from(certificate.toString()), Buffer.from(key), Buffer.from(cert)),
      {
        "grpc.ssl_target_name_override": "localhost",
      },
    );
  const passBytes = (value) => value;
  const callMethod = (client, path, request = Buffer.alloc(0)) =>
    new Promise<Buffer>((resolve, reject) =>
      client.makeUnaryRequest(path, passBytes, passBytes, request, (error, response) =>
        error ? reject(error) : resolve(response),
      ),
    );
  const stopProvider = async (client = connectClient()) => {
    client
      .makeServerStreamRequest("/plugin.GRPCStdio/StreamStdio", passBytes, passBytes, Buffer.alloc(0))
      .on("error", () => {});
    await callMethod(client, "/plugin.GRPCController/Shutdown").catch(() => {});
    client.close();
    return plugin.done;
  };
  return { handshake, socket, certificate, connectClient, callMethod, stopProvider };
}

describe("the plugin process", () => {
  test("accepts only the CLI's certificate, survives a failing call, and removes its socket directory", async () => {
    const { handshake, socket, certificate, connectClient, callMethod, stopProvider } = await startProvider();
    expect(handshake).toMatch(/^1\|6\|unix\|[^|]+\|grpc\|[A-Za-z0-9+/]+\n$/);
    expect(certificate.subjectAltName).toBe("DNS:localhost");

    const untrustedClient = connectClient(await createSelfSignedCertificate());
    await expect(callMethod(untrustedClient, "/tfplugin6.Provider/GetProviderSchema")).rejects.toThrow("UNAVAILABLE");
    untrustedClient.close();

    const client = connectClient();
    const invalidMsgpack = Buffer.from("0a030a01c1", "hex");
    expect(String(await callMethod(client, "/tfplugin6.Provider/ValidateProviderConfig", invalidMsgpack))).toContain(
      "(provider_internal_error)",
    );
    expect(String(await callMethod(client, "/tfplugin6.Provider/GetProviderSchema"))).toContain("takoform_interface");
    expect((await stopProvider(client)).code).toBe(0);
    expect(existsSync(dirname(socket))).toBe(false);
  });

  test("prints a notice and exits with 1 when run directly", async () => {
    expect(await startProcess(PROVIDER_PATH, [], { env: { ...process.env, ...installation.env } }).done).toMatchObject({
      code: 1,
      text: expect.stringContaining("(plugin_started_directly)"),
    });
  });

  test("restricts its code cache to the user, and starts if the cache is corrupt or world-writable", async () => {
    const cacheHome = createTempDirectory("cache");
    const directory = join(cacheHome, "terraform-provider-takoform");
    const serveSchema = async (XDG_CACHE_HOME = cacheHome) => {
      const { connectClient, callMethod, stopProvider } = await startProvider({ XDG_CACHE_HOME });
      const client = connectClient();
      expect(String(await callMethod(client, "/tfplugin6.Provider/GetProviderSchema"))).toContain("takoform_interface");
      expect((await stopProvider(client)).code).toBe(0);
    };
    await serveSchema();
    const file = join(directory, readdirSync(directory)[0]);
    expect([directory, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    const { ino } = statSync(file);
    await serveSchema();
    expect(statSync(file).ino).toBe(ino);

    const corruptedCache = readFileSync(file).fill(0xff, 2000, 200_000);
    writeFileSync(file, corruptedCache);
    await serveSchema();
    expect(readFileSync(file).equals(corruptedCache)).toBe(false);

    writeFileSync(file, "planted");
    chmodSync(directory, 0o777);
    await serveSchema();
    expect(readFileSync(file, "utf8")).toBe("planted");
    await serveSchema(file);
  });

  scenario("starts from a path with spaces, with a long TMPDIR and debug logging", async ({ tf }) => {
    const [TMPDIR, pathWithSpaces] = [join(tf.dir, "t".repeat(150)), join(tf.dir, "with spaces")];
    [TMPDIR, pathWithSpaces].forEach((directory) => mkdirSync(directory));
    Object.assign(tf.env, installTempMirror(pathWithSpaces), {
      TMPDIR,
      TF_DATA_DIR: join(pathWithSpaces, "data dir"),
      TF_LOG_PROVIDER: "debug",
    });
    expect(await tf.apply(buildResourceBlock())).toMatch(
      /\[DEBUG\] provider\.terraform-provider-takoform: POST \S+\/resources: 200/,
    );
  });

  scenario(
    "reports a missing Node.js, and uses the one in TAKOFORM_NODE",
    { needs: cliSupports.launcher },
    async ({ tf }) => {
      tf.env.PATH = "/nowhere";
      expect((await tf.write(buildResourceBlock()).run("plan")).text).toContain(
        formatNestedDiagnostic(createDiagnostic("node_not_found", { executable: "node" })).replace(/\s+/g, " "),
      );
      tf.env.TAKOFORM_NODE = process.execPath;
      await tf.runSuccessfully("plan");
    },
  );

  scenario("exits when an idle CLI is killed, including under a node shim", async ({ tf }) => {
    tf.env.TAKOFORM_NODE = createForkingShim(tf);
    tf.writeFile("hang", "");
    const config =
      buildResourceBlock() +
      buildSlowResourceBlock(RESOURCE_ADDRESS) +
      buildResourceBlock("depends_on = [terraform_data.slow]", "later");
    const apply = await tf.write(config).start("apply", "-auto-approve");
    const [, pid] = await waitUntil(() =>
      /-(\d+)\.jsonl/.exec(tf.listJournalFiles().find((path) => path.includes(".returned.")) ?? ""),
    );
    expect(isRunning(pid)).toBe(true);
    apply.child.kill("SIGKILL");
    await waitUntil(() => !isRunning(pid)).finally(() => rmSync(join(tf.dir, "hang")));
  });

  scenario("exits when only the CLI is killed, and leaves its journal entry open", async ({ tf, host }) => {
    const TMPDIR = createTempDirectory("t");
    tf.env.TMPDIR = TMPDIR;
    const hold = host.faults.holdOperation({ action: "create" });
    const apply = await tf.write(buildResourceBlock()).start("apply", "-auto-approve");
    await hold.reached;
    const pid = /\.open\.\w+-(\d+)\./.exec(tf.readJournal()[0].path)![1];
    expect(isRunning(pid)).toBe(true);
    apply.child.kill("SIGKILL");
    await waitUntil(() => !isRunning(pid));
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith("tf-plugin"))).toEqual([]);
    expect(tf.readJournal()[0].path).toContain(".open.");
  });
});

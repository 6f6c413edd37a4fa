// The provider's HTTPS must work in every environment where the CLI's does, regardless of settings for other programs.
import { once } from "node:events";
import { chmodSync, readFileSync, realpathSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { createDiagnostic } from "../../provider/diagnostics";
import { formatNestedDiagnostic } from "../../provider/diagnostics/nested";
import { stringifyJson } from "../../src/json";
import { buildResourceBlock, cliSupports, scenario } from "../support/scenario";

/** Starts a CONNECT proxy that tunnels every request to 127.0.0.1:`port`, regardless of the requested host name. */
async function startProxy(port) {
  const tunnels: string[] = [];
  const server = createServer().on("connect", (request, socket) => {
    tunnels.push(`${request.url} ${request.headers["proxy-authorization"]}`);
    const upstream = connect(Number(port), "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const [from, to] of [
      [socket, upstream],
      [upstream, socket],
    ])
      from.on("error", () => {}).pipe(to);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { address: `127.0.0.1:${(server.address() as any).port}`, tunnels, server };
}

scenario("a proxy is used for a named Host, and never for loopback", { gateway: true }, async ({ tf, gateway }) => {
  const { address, tunnels, server } = await startProxy(new URL(gateway.endpoint).port);
  tf.env.HTTPS_PROXY = `user:secret@${address}`;
  await tf.write(buildResourceBlock()).runSuccessfully("plan");
  expect(tunnels).toEqual([]);

  tf.env.TAKOFORM_ENDPOINT = "https://host.test";
  gateway.on(/./, async ({ headers, forward }) => {
    // The local Host rejects a request whose Host header is not one of its own host names.
    headers.host = "localhost";
    const { json, ...upstreamResponse } = await forward();
    return { ...upstreamResponse, body: stringifyJson(json).replaceAll("https://localhost", "https://host.test") };
  });
  await tf.apply();
  expect(new Set(tunnels)).toEqual(new Set([`host.test:443 Basic ${btoa("user:secret")}`]));
  server.close();
});

scenario(
  "a root certificate is trusted from SSL_CERT_FILE, SSL_CERT_DIR and NODE_EXTRA_CA_CERTS",
  { needs: () => process.platform === "linux" },
  async ({ tf, connection }) => {
    const rootCertificatePath = tf
      .write(buildResourceBlock())
      .writeFile("roots/company.pem", readFileSync(connection.caFile));
    const envWithoutRoots = { TAKOFORM_CA_FILE: undefined, SSL_CERT_FILE: undefined, SSL_CERT_DIR: undefined };
    Object.assign(tf.env, envWithoutRoots, { NODE_TLS_REJECT_UNAUTHORIZED: "0" });
    expect(await tf.planExpectingFailure()).toContain("(untrusted_certificate)");
    const trustSettings = [
      { SSL_CERT_FILE: rootCertificatePath },
      { SSL_CERT_DIR: `/absent:${dirname(rootCertificatePath)}` },
      { NODE_EXTRA_CA_CERTS: rootCertificatePath },
    ];
    for (const trustSetting of trustSettings) {
      Object.assign(tf.env, envWithoutRoots, trustSetting);
      expect((await tf.runSuccessfully("plan")).text).toContain("1 to add");
    }
  },
);

scenario("the provider requests and decodes gzip responses", { gateway: true }, async ({ tf, gateway }) => {
  gateway.on(/./, async ({ forward }) => {
    const { json, status, headers } = await forward();
    return { status, headers: { ...headers, "content-encoding": "gzip" }, body: gzipSync(stringifyJson(json)) };
  });
  await tf.apply(buildResourceBlock());
  expect(new Set(gateway.receivedRequests.map(({ headers }) => headers["accept-encoding"]))).toEqual(new Set(["gzip"]));
});

scenario("the provider starts despite an unrelated NODE_OPTIONS and a missing TMPDIR", async ({ tf }) => {
  await tf.write(buildResourceBlock()).runSuccessfully("plan");
  const preloadScript = tf.writeFile("noisy.cjs", `console.log("Loaded")`);
  for (const NODE_OPTIONS of ["--import not-installed", `--require ${preloadScript}`]) {
    Object.assign(tf.env, { NODE_OPTIONS, TMPDIR: join(tf.dir, "absent") });
    expect((await tf.runSuccessfully("plan")).text).toContain("1 to add");
  }
});

scenario("a failing version manager shim is reported as the cause", { needs: cliSupports.launcher }, async ({ tf }) => {
  tf.env.TAKOFORM_NODE = tf.writeFile("node", "#!/bin/sh\necho 'No version is set for command node' >&2\nexit 126\n");
  chmodSync(tf.env.TAKOFORM_NODE, 0o755);
  const values = {
    executable: tf.env.TAKOFORM_NODE,
    directory: realpathSync(tf.cwd),
    output: "No version is set for command node",
  };
  expect((await tf.write(buildResourceBlock()).run("plan")).text).toContain(
    formatNestedDiagnostic(createDiagnostic("node_failed", values)).replace(/\s+/g, " "),
  );
});

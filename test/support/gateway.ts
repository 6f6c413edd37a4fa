// An HTTPS reverse proxy for the local Host. Tests use it to simulate the responses of other Hosts and their proxies.
import "reflect-metadata/lite";
import { SubjectAlternativeNameExtension, X509CertificateGenerator } from "@peculiar/x509";
import { KeyObject, webcrypto } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Agent, request } from "undici";
import type { ApiVersion } from "../../schemas/grammar";
import { PROBLEM_STATUS, PROBLEM_TYPE_PREFIX } from "../../schemas/takoform-v1";
import { parseJson, stringifyJson } from "../../src/json";
import { HOST_API_V2 } from "./protocol-matrix";
import type { TestHost } from "./test-host";
import { createTempDirectory } from "./workspace";

export async function createSelfSignedCertificate() {
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: "CN=test",
    notBefore: new Date(Date.now() - 60_000),
    signingAlgorithm: algorithm,
    keys,
    extensions: [
      new SubjectAlternativeNameExtension([
        { type: "ip", value: "127.0.0.1" },
        { type: "dns", value: "localhost" },
        { type: "dns", value: "host.test" },
      ]),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
  return { key, cert: certificate.toString("pem") };
}

/** Builds an error response. The gateway serializes `problem` in the format of its Host's protocol. */
export const buildProblemResponse = (status, code, detail?, operationId?) => ({
  status,
  headers: { "content-type": "application/problem+json" },
  problem: { status, code, detail, operationId },
});

function toProblemDocument(api: ApiVersion, { code, ...members }) {
  if (api === HOST_API_V2) return { type: "about:blank", title: code, code, ...members };
  const problemName = code === "generation_conflict" ? "generation-mismatch" : code.replaceAll("_", "-");
  const type = problemName in PROBLEM_STATUS ? PROBLEM_TYPE_PREFIX + problemName : "about:blank";
  return { type, title: code, ...members };
}

export const buildHtmlResponse = (status) => ({
  status,
  headers: { "content-type": "text/html" },
  body: "<html>Gateway</html>",
});

export const READ_RESOURCE = /^GET .*\/resources\/[^/?]+(\?refresh=true)?$/;
export const READ_OPERATION = /^GET .*\/operations\//;
export const LIST_RESOURCES = /^GET .*\/resources(\?|$)/;

export async function startGateway({ api, connection: { endpoint, caFile } }: TestHost) {
  const tlsCredentials = await createSelfSignedCertificate();
  const dispatcher = new Agent({ connect: { ca: readFileSync(caFile), servername: "localhost" } });
  let rules: any[] = [];
  const receivedRequests: any[] = [];

  // The server advertises HTTP/2 like a real gateway but does not implement it, so a provider that negotiates it fails.
  const server = createServer({ ...tlsCredentials, ALPNProtocols: ["h2", "http/1.1"] }, async (incoming, response) => {
    const requestLine = `${incoming.method} ${incoming.url}`;
    const body = await text(incoming).catch(() => "");
    const forward = async () => {
      const { connection, "accept-encoding": encodings, ...headers } = incoming.headers;
      const upstreamResponse = await request(endpoint + incoming.url, {
        method: incoming.method as any,
        headers,
        body: body || undefined,
        dispatcher,
      });
      const { "content-length": length, "transfer-encoding": encoding, ...responseHeaders } = upstreamResponse.headers;
      const content = await upstreamResponse.body.text();
      return {
        status: upstreamResponse.statusCode,
        headers: responseHeaders,
        ...(/json/.test(`${responseHeaders["content-type"]}`) ? { json: parseJson(content) } : { body: content }),
      };
    };
    receivedRequests.push({ line: requestLine, headers: incoming.headers, body, at: Date.now() });
    const rule = rules.find(({ pattern, times }) => times > 0 && pattern.test(requestLine));
    if (rule) rule.times--;
    const result = await (rule
      ? rule.handle({ line: requestLine, body, headers: incoming.headers, forward, response })
      : forward());
    if (result === "reset") response.destroy();
    else if (result) {
      response.writeHead(result.status ?? 200, { "content-type": "application/json", ...result.headers });
      response.end(result.body ?? stringifyJson(result.problem ? toProblemDocument(api, result.problem) : result.json));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const gatewayCaFile = join(createTempDirectory("gateway"), "ca.pem");
  writeFileSync(gatewayCaFile, tlsCredentials.cert);

  const gateway = {
    endpoint: `https://127.0.0.1:${(server.address() as any).port}`,
    caFile: gatewayCaFile,
    receivedRequests,
    /**
     * Handles the next `times` requests whose "METHOD /path?query" matches `pattern`. The newest matching rule applies.
     * `handle` returns a response, "reset" to destroy the connection, or undefined to leave `response` to the handler.
     */
    on(pattern, handle, times = Infinity) {
      rules.unshift({ pattern, times, handle: typeof handle === "function" ? handle : () => handle });
    },
    /** Applies `transform` to the JSON body of each matching response with a status below 300. */
    edit(pattern, transform, times = Infinity) {
      const handle = async ({ forward }) => {
        const upstreamResponse = await forward();
        return upstreamResponse.status < 300
          ? { ...upstreamResponse, json: transform(upstreamResponse.json) ?? upstreamResponse.json }
          : upstreamResponse;
      };
      gateway.on(pattern, handle, times);
    },
    /** Removes `detail` from every error response, as the production Host does. */
    hideDetails() {
      gateway.on(/./, async ({ forward }) => {
        const upstreamResponse = await forward();
        return upstreamResponse.status >= 400
          ? { ...upstreamResponse, json: { ...upstreamResponse.json, detail: undefined } }
          : upstreamResponse;
      });
    },
    clear: () => void (rules = []),
    async close() {
      server.closeAllConnections();
      server.close();
      await dispatcher.destroy();
    },
  };
  return gateway;
}

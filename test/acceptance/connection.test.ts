import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { READ_RESOURCE, buildHtmlResponse, startGateway } from "../support/gateway";
import { ANYTHING_FORM_URL, HOST_API_V2, RESOURCE_ADDRESS, buildResourceBlock, scenario } from "../support/scenario";

const DISCOVERY = /well-known\/takoform/;

describe("provider settings", () => {
  scenario("each invalid setting reports its cause and remediation, and leaves state unchanged", async ({ tf }) => {
    await tf.apply(buildResourceBlock());
    const { resources } = JSON.parse(tf.readStateText());
    const validEnv = { ...tf.env };
    const invalidSettings = [
      [{ TAKOFORM_ENDPOINT: undefined }, /\(missing_endpoint\).*TAKOFORM_ENDPOINT/],
      [{ TAKOFORM_ENDPOINT: `${validEnv.TAKOFORM_ENDPOINT}/apis` }, /\(invalid_endpoint_setting\).*TAKOFORM_ENDPOINT/],
      [{ TAKOFORM_TOKEN: "wrong" }, /\(unauthenticated\).*TAKOFORM_TOKEN/],
      [{ TAKOFORM_TOKEN: undefined }, /\(invalid_token_setting\).*TAKOFORM_TOKEN/],
      [{ TAKOFORM_TOKEN_FILE: "main.tf" }, /\(conflicting_tokens\).*TAKOFORM_TOKEN_FILE/],
      [{ TAKOFORM_CA_FILE: undefined }, /\(untrusted_certificate\).*ca_file/],
      [{ TAKOFORM_CA_FILE: "main.tf" }, /\(invalid_ca_file_setting\).*main\.tf/],
    ] as const;
    for (const [envOverrides, message] of invalidSettings) {
      Object.assign(tf.env, { TAKOFORM_TOKEN_FILE: undefined }, validEnv, envOverrides);
      expect(await tf.applyExpectingFailure()).toMatch(message);
    }
    expect(JSON.parse(tf.readStateText()).resources).toEqual(resources);
  });

  scenario("an unsupported Form fails the plan at its attribute", async ({ tf, takeMutations }) => {
    const text = await tf.applyExpectingFailure(
      buildResourceBlock().replace(ANYTHING_FORM_URL, `${ANYTHING_FORM_URL}/`),
    );
    expect(text).toMatch(/\(create_not_supported\).*form = "https/);
    expect(takeMutations()).toEqual([]);
  });

  scenario(
    "accept a BOM, CRLF line endings, and an uppercase endpoint with a trailing slash",
    async ({ tf, connection, requests }) => {
      tf.writeFile("token.txt", `\uFEFF${connection.token}\r\n`);
      tf.writeFile(
        "ca.pem",
        `\uFEFF${readFileSync(connection.caFile, "utf8").replace("\n", "\r").replaceAll("\n", "\r\n")}`,
      );
      tf.env.TAKOFORM_TOKEN = "overridden-by-the-block";
      await tf.apply(`
      provider "takoform" {
        endpoint   = "${connection.endpoint.replace("127.0.0.1", "localhost").toUpperCase()}/"
        token_file = "token.txt"
        ca_file    = "ca.pem"
        headers    = { "Takoform-Organization" = "org_1" }
      }
      ${buildResourceBlock()}`);
      const collectSentCredentials = (isDiscovery) =>
        new Set(
          requests
            .filter(({ path }) => DISCOVERY.test(path) === isDiscovery)
            .map(({ headers }) => `${headers.authorization} ${headers["takoform-organization"]}`),
        );
      expect(collectSentCredentials(true)).toEqual(new Set(["undefined undefined"]));
      expect(collectSentCredentials(false)).toEqual(new Set([`Bearer ${connection.token} org_1`]));
    },
  );

  scenario("cannot override a protocol header", async ({ tf }) => {
    expect(
      await tf
        .write(`provider "takoform" {\n headers = { "Idempotency-Key" = "x" }\n}\n${buildResourceBlock()}`)
        .runExpectingFailure("validate"),
    ).toMatch(/\(invalid_attribute_value\).*headers.*Idempotency-Key/);
  });
});

describe("credentials", () => {
  scenario(
    "are never sent to the target of a redirect, a Location header or a cross-origin baseUrl",
    { gateway: true, completeBeforeResponse: false },
    async ({ tf, gateway, host, api }) => {
      const otherGateway = await startGateway(host);
      tf.env.TAKOFORM_CA_FILE = tf.writeFile(
        "both.pem",
        [gateway, otherGateway].map(({ caFile }) => readFileSync(caFile, "utf8")).join("\n"),
      );
      try {
        gateway.on(/^POST .*resources$/, async ({ forward }) => ({
          ...(await forward()),
          headers: { location: `${otherGateway.endpoint}/operations/x` },
        }));
        await tf.apply(buildResourceBlock());

        gateway.on(READ_RESOURCE, { status: 307, headers: { location: otherGateway.endpoint }, body: "" });
        expect(await tf.planExpectingFailure()).toMatch(/\(redirect\).*307/);
        gateway.edit(DISCOVERY, (json) => ({ ...json, baseUrl: otherGateway.endpoint }));
        expect(await tf.planExpectingFailure()).toMatch(
          new RegExp(`\\(invalid_discovery\\).*${otherGateway.endpoint}.*${gateway.endpoint}`),
        );
        const discoveryPath = api === HOST_API_V2 ? "/.well-known/takoform/v2" : "/.well-known/takoform";
        gateway.on(new RegExp(`${discoveryPath}$`), buildHtmlResponse(200));
        expect(await tf.planExpectingFailure()).toMatch(new RegExp(`\\(invalid_discovery\\).*${discoveryPath}(?!/)`));
        expect(otherGateway.receivedRequests).toEqual([]);
      } finally {
        await otherGateway.close();
      }
    },
  );
});

describe("limits", () => {
  scenario(
    "an unbounded, over-compressed, malformed or deeply nested response is rejected",
    { gateway: true },
    async ({ tf, gateway }) => {
      await tf.apply(buildResourceBlock());
      const sendEndlessBody = ({ response }) => {
        const chunk = Buffer.alloc(2 ** 20, " ");
        const writeChunk = (error) => void (error || response.destroyed || response.write(chunk, writeChunk));
        response.writeHead(200, { "content-type": "application/json" }).write("[", writeChunk);
      };
      // The body decompresses to 4 GiB, because the 256 gzip members of 16 MiB are concatenated.
      const gzipBomb = Buffer.concat(Array(256).fill(gzipSync(Buffer.alloc(2 ** 24, " "))));
      const cases = [
        [sendEndlessBody, /\(response_too_large\).*32 MiB/],
        [{ headers: { "content-encoding": "gzip" }, body: gzipBomb }, /\(response_too_large\).*32 MiB/],
        [{ body: "[".repeat(1e6) }, /\(invalid_response\).*256/],
        [{ body: '{"uid":"a","uid":"b"}' }, /\(invalid_response\).*duplicate key/],
      ];
      for (const [injectedResponse, message] of cases) {
        gateway.on(READ_RESOURCE, injectedResponse);
        expect(await tf.planExpectingFailure()).toMatch(message);
      }
    },
  );

  scenario(
    "a 2 MiB spec is planned and updated",
    { limits: { maxRequestBytes: 3 * 2 ** 20 } },
    async ({ tf, externalClient }) => {
      for (const letter of "ab") {
        tf.writeFile("big.txt", letter.repeat(2 * 2 ** 20));
        await tf.apply(buildResourceBlock(`spec = { big = sensitive(file("big.txt")) }`));
      }
      expect((await externalClient.listResources())[0].spec.big).toBe("b".repeat(2 * 2 ** 20));
      expect(tf.readState()[RESOURCE_ADDRESS].generation).toBe(2);
    },
  );

  scenario(
    "a request over the Host's limit, counted in bytes, fails the plan",
    { limits: { maxRequestBytes: 1000 } },
    async ({ tf }) => {
      await tf.write(buildResourceBlock(`spec = { text = "${"a".repeat(400)}" }`)).runSuccessfully("plan");
      expect(await tf.planExpectingFailure(buildResourceBlock(`spec = { text = "${"蛸".repeat(400)}" }`))).toMatch(
        /\(planned_request_too_large\).*1\d{3} bytes.*\b1000\b/,
      );
    },
  );
});

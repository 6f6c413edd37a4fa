import { existsSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { describeNonPublicUrlPart } from "../../src/artifact/base-url";
import { Publisher } from "../../src/artifact/publish";
import { parseLocation } from "../../src/artifact/stores/location";
import { Secrets } from "../../src/secrets/secrets";
import { startWebServer } from "../support/web-server";
import { createTempDirectory } from "../support/workspace";
import { buildTestArtifact, createFileMap, workerOptions } from "./support";

/**
 * Defines a test with a file store and a web server for it. `overrideResponse(url, bytes)` returns
 * `[status, content, headers]`, or undefined to serve the stored object. Status 0 destroys the connection.
 */
function defineStoreTest(title, overrideResponse, body) {
  test.concurrent(title, async () => {
    const storeDirectory = join(createTempDirectory(), "my store");
    const server = await startWebServer(createTempDirectory(), ({ url }, response) => {
      const file = join(storeDirectory, url.replace("/app/", ""));
      const bytes = existsSync(file) && statSync(file).isFile() ? readFileSync(file) : undefined;
      const [status, content, headers] = overrideResponse(url, bytes) ?? (bytes ? [200, bytes] : [404]);
      if (status) response.writeHead(status, headers).end(content);
      else response.destroy();
    });
    const baseUrl = `${server.origin}/app`;
    const publisher = await Publisher.open(
      { ...server, url: pathToFileURL(storeDirectory).href, baseUrl },
      new Secrets(),
    );
    await body({
      storeDirectory,
      buildStoreArtifact: (files, overrides) => buildTestArtifact(files, { baseUrl, ...overrides }),
      publishArtifact: (artifact) => publisher.publish(artifact, new AbortController().signal),
      listObjectKeys: () => readdirSync(storeDirectory, { recursive: true }).filter((key) => key.includes("/")),
    }).finally(server.close);
  });
}
const useDefaultResponse = () => undefined;

defineStoreTest(
  "publish writes only the missing objects",
  useDefaultResponse,
  async ({ storeDirectory, buildStoreArtifact, publishArtifact, listObjectKeys }) => {
    const first = buildStoreArtifact(createFileMap("a", "b"));
    expect(await publishArtifact(first)).toBeUndefined();
    const getInodes = () =>
      [first.files[0].key, first.manifestKey].map((key) => statSync(join(storeDirectory, key)).ino);
    const before = getInodes();
    rmSync(join(storeDirectory, first.files[1].key));
    await publishArtifact(first);
    await publishArtifact(buildStoreArtifact({ a: "x", b: "y" }));
    expect([getInodes(), listObjectKeys().length]).toEqual([before, 5]);
  },
);

defineStoreTest(
  "an existing object with the wrong size is reported by key and not overwritten",
  useDefaultResponse,
  async ({ storeDirectory, buildStoreArtifact, publishArtifact }) => {
    const artifact = buildStoreArtifact(createFileMap("a"));
    await publishArtifact(artifact);
    writeFileSync(join(storeDirectory, artifact.files[0].key), "");
    await expect(publishArtifact(artifact)).rejects.toThrow(
      new RegExp(`artifact_store_object_mismatch.*${artifact.files[0].key} .* 0 .* 1 `),
    );
  },
);

defineStoreTest(
  "a file that changes after hashing is not uploaded",
  useDefaultResponse,
  async ({ buildStoreArtifact, publishArtifact, listObjectKeys }) => {
    const artifact = buildStoreArtifact(createFileMap("a"));
    writeFileSync(artifact.files[0].source, "y");
    await expect(publishArtifact(artifact)).rejects.toThrow("(source_changed)");
    expect(listObjectKeys()).toEqual([]);
  },
);

for (const [title, overrideResponse, expected] of [
  ["mismatched content", () => [200, "<html>"], "(base_url_content_mismatch)"],
  ["an oversized response", () => [200, Buffer.alloc(2 ** 21)], "(base_url_content_mismatch)"],
  ["a redirect", () => [301, "", { location: "/" }], /base_url_redirects.* 301/],
  ["a persistent 404", () => [404], /base_url_http_error.* 404/],
  ["compression", (_, bytes) => [200, gzipSync(bytes), { "content-encoding": "gzip" }], "(base_url_compressed)"],
] as const) {
  defineStoreTest(
    `${title} at base_url is an error`,
    overrideResponse,
    async ({ buildStoreArtifact, publishArtifact }) => {
      await expect(publishArtifact(buildStoreArtifact(createFileMap("a")))).rejects.toThrow(expected);
    },
  );
}

for (const status of [401, 403, 0]) {
  defineStoreTest(
    `${status || "no response"} at base_url makes the verification inconclusive`,
    () => [status],
    async ({ buildStoreArtifact, publishArtifact }) => {
      expect(await publishArtifact(buildStoreArtifact(createFileMap("a.js"), workerOptions))).toMatch(
        status ? ` ${status}` : /UND_ERR_SOCKET|ECONNRESET|closed/,
      );
    },
  );
}

let remainingNotFoundCount = 2;
defineStoreTest(
  "a transient 404 at base_url is retried",
  () => (remainingNotFoundCount-- > 0 ? [404] : undefined),
  async ({ buildStoreArtifact, publishArtifact }) =>
    expect(await publishArtifact(buildStoreArtifact(createFileMap("a")))).toBeUndefined(),
);

defineStoreTest(
  "a server with directory listing enabled is accepted for assets and rejected for code",
  (url) => (url === "/app/manifests/" ? [200, "<a href='..'>Up</a>"] : undefined),
  async ({ buildStoreArtifact, publishArtifact, listObjectKeys }) => {
    await expect(publishArtifact(buildStoreArtifact(createFileMap("a.js"), workerOptions))).rejects.toThrow(
      /base_url_listable.*app\/manifests\//s,
    );
    expect(listObjectKeys()).toEqual([]);
    expect(await publishArtifact(buildStoreArtifact(createFileMap("a.js")))).toBeUndefined();
  },
);

defineStoreTest(
  "a server that returns 200 for every path is not detected as a listing",
  (_, bytes) => [200, bytes ?? "<html>App</html>"],
  async ({ buildStoreArtifact, publishArtifact }) =>
    expect(await publishArtifact(buildStoreArtifact(createFileMap("a.js"), workerOptions))).toBeUndefined(),
);

test.each([
  ["s3://shop", { bucket: "shop", prefix: "" }],
  [" s3://shop//a b/c/\n", { bucket: "shop", prefix: "a b/c/" }],
  ["file:///srv/my store%23", { directory: "/srv/my store#" }],
])("the store URL %j is parsed as %j", (url, location) => expect(parseLocation(url)).toEqual(location));

test.each([
  "s3://me:s3cret@shop",
  "s3://shop/../a",
  "file://store",
  "file:///a#b",
  "file:///100%",
  "gs://shop",
  "/srv",
])("the store URL %j is rejected without appearing in the error", (url) =>
  expect(() => parseLocation(url)).toThrow(/^(?!.*s3cret).*invalid_artifact_store_url/s),
);

test.each([
  ["https://cdn.example.com:443/a", undefined],
  ["https://cdn.example.com:8443", "a port other than 443"],
  ["https://192.0.2.1", "an IP address"],
  ["https://[2001:db8::1]", "an IP address"],
  ["https://files.corp.internal", "a name that is not public"],
  ["https://minio", "a name that is not public"],
])("the non-public part of %s is %s", (url, part) => expect(describeNonPublicUrlPart(url)).toBe(part));

// A provider registry on loopback. It serves the output of `takoform package` and the registry protocol's responses.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { version } from "../../package.json";
import type { Files } from "../../src/release/files";
import { createSelfSignedCertificate } from "../support/gateway";
import { createTempDirectory } from "../support/workspace";

const RELEASE_NAME = `terraform-provider-takoform_${version}`;

/** Starts the registry. The caller adds entries to `releases`, keyed by the publisher's namespace. */
export async function startRegistry() {
  const releases: Record<string, { files: Files; publicKey: string }> = {};
  const getResponseBody = (url) => {
    if (url === "/.well-known/terraform.json") return JSON.stringify({ "providers.v1": "/v1/" });
    const [, root, namespace, name, action, , os, arch] = url.split("/");
    const { files, publicKey } = releases[namespace];
    if (root === "files") return files[name]?.content;
    const { protocol_versions: protocols } = JSON.parse(
      String(files[`${RELEASE_NAME}_manifest.json`].content),
    ).metadata;
    const archives = [
      ...String(files[`${RELEASE_NAME}_SHA256SUMS`].content).matchAll(/(\w+) {2}(.*_(\w+)_(\w+)\.zip)/g),
    ];
    const platforms = archives.map(([, shasum, filename, os, arch]) => ({ shasum, filename, os, arch }));
    if (action === "versions") return JSON.stringify({ versions: [{ version, protocols, platforms }] });
    const archive = platforms.find((platform) => platform.os === os && platform.arch === arch)!;
    return JSON.stringify({
      ...archive,
      protocols,
      download_url: `/files/${namespace}/${archive.filename}`,
      shasums_url: `/files/${namespace}/${RELEASE_NAME}_SHA256SUMS`,
      shasums_signature_url: `/files/${namespace}/${RELEASE_NAME}_SHA256SUMS.sig`,
      signing_keys: { gpg_public_keys: [{ ascii_armor: publicKey }] },
    });
  };
  const identity = await createSelfSignedCertificate();
  const server = createServer(identity, ({ url }, response) => {
    const content = getResponseBody(url);
    response.writeHead(content ? 200 : 404, { "content-type": "application/json" }).end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const caFile = join(createTempDirectory(), "registry.pem");
  writeFileSync(caFile, identity.cert);
  return { releases, caFile, host: `127.0.0.1:${(server.address() as any).port}`, close: () => server.close() };
}

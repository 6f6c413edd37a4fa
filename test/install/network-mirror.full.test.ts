// Requires Linux, the only platform on which the CLIs read SSL_CERT_FILE.
import { once } from "node:events";
import { createServer } from "node:https";
import { SOURCE_ADDRESS } from "../../src/release/address";
import { readDirectory } from "../../src/release/files";
import { createSelfSignedCertificate } from "../support/gateway";
import { scenario } from "../support/scenario";
import { installation, createTempDirectory } from "../support/workspace";
import { applyQuickstart, readLockedHashes, writePrintedSettings, runTakoform } from "./support";

scenario(
  "init installs from a network mirror, with the hash of a local installation",
  async ({ tf, createWorkspace }) => {
    const outputDirectory = createTempDirectory("release");
    const output = await runTakoform(["package", "--out", outputDirectory]);
    const files = readDirectory(outputDirectory);
    const identity = await createSelfSignedCertificate();
    const server = createServer(identity, ({ url = "" }, response) => {
      const file = files[url.slice(1)];
      const type = url.endsWith(".json") ? "application/json" : "application/zip";
      response.writeHead(file ? 200 : 404, { "content-type": type }).end(file?.content);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `https://127.0.0.1:${(server.address() as any).port}/`;

    try {
      tf.env.SSL_CERT_FILE = tf.writeFile("mirror.pem", identity.cert);
      tf.env.TF_CLI_CONFIG_FILE = writePrintedSettings(output.replace("https://mirror.example/", url));
      await applyQuickstart(tf);

      const local = createWorkspace().write("");
      Object.assign(local.env, installation.env);
      await local.runSuccessfully("init");
      expect(readLockedHashes(tf)).toEqual(readLockedHashes(local));

      const platforms = ["-platform=darwin_arm64", "-platform=linux_arm64"];
      await tf.runSuccessfully("providers", "lock", `-net-mirror=${url}`, ...platforms, SOURCE_ADDRESS);
      expect(readLockedHashes(tf)).toEqual(readLockedHashes(local));
    } finally {
      server.close();
    }
  },
);

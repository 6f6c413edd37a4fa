import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { createSelfSignedCertificate } from "./gateway";

/** Starts an HTTPS server on loopback and writes its self-signed certificate to `directory`. */
export async function startWebServer(directory, listener) {
  const tlsCredentials = await createSelfSignedCertificate();
  const server = createServer(tlsCredentials, listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const caFile = join(directory, "web-ca.pem");
  writeFileSync(caFile, tlsCredentials.cert);
  return {
    origin: `https://127.0.0.1:${(server.address() as any).port}`,
    caFile,
    close: () => server.close().closeAllConnections(),
  };
}

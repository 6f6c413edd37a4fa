// The socket that the CLI connects to, with automatic mutual TLS.
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { accessSync, constants, mkdtempSync, rmSync } from "node:fs";
import * as net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tls from "node:tls";
import { createServerIdentity } from "./certificate";

/** The full path of a Unix socket is limited to about 104 bytes. */
const MAX_SOCKET_PARENT_BYTES = 70;

/** If `clientPem` is undefined, the user has disabled TLS, and the returned `certificate` is undefined. */
export async function startListener(
  clientPem: string | undefined,
  onConnection: (connection: net.Socket) => void,
): Promise<{ network: "tcp" | "unix"; address: string; certificate: Buffer | undefined }> {
  const tlsServer = clientPem ? await createTlsServer(clientPem, onConnection) : undefined;
  const [server, certificate] = [tlsServer?.server ?? net.createServer(onConnection), tlsServer?.certificate];
  // On Windows a path would create a named pipe, which the CLI cannot connect to. Go providers also use loopback there.
  const options = process.platform === "win32" ? { host: "127.0.0.1", port: 0 } : { path: createPrivateSocketPath() };
  await once(server.listen(options), "listening");
  if (options.path) return { network: "unix", address: options.path, certificate };
  return { network: "tcp", address: `${options.host}:${(server.address() as net.AddressInfo).port}`, certificate };
}

/**
 * The peer's certificate is compared with `clientPem` byte for byte; the handshake proves that the peer has its key.
 * Passing `clientPem` as a CA would make Node parse all built-in root certificates, which takes a fifth of startup.
 */
async function createTlsServer(
  clientPem: string,
  onConnection: (connection: net.Socket) => void,
): Promise<{ server: tls.Server; certificate: Buffer }> {
  const clientCertificateDer = new X509Certificate(clientPem).raw;
  const { keyPem: key, certificatePem: cert, certificateDer: certificate } = await createServerIdentity();
  const options = { key, cert, ca: [], requestCert: true, rejectUnauthorized: false, ALPNProtocols: ["h2"] };
  const server = tls.createServer(options, (connection) =>
    connection.getPeerX509Certificate()?.raw.equals(clientCertificateDer)
      ? onConnection(connection)
      : connection.destroy(),
  );
  return { server, certificate };
}

function isWritable(directory: string): boolean {
  try {
    accessSync(`${directory}/.`, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function createPrivateSocketPath(): string {
  const isTempDirectoryUsable =
    Buffer.byteLength(tmpdir()) <= MAX_SOCKET_PARENT_BYTES && !tmpdir().includes("|") && isWritable(tmpdir());
  const directory = mkdtempSync(join(isTempDirectoryUsable ? tmpdir() : "/tmp", "tf-plugin-"));
  process.on("exit", () => rmSync(directory, { recursive: true, force: true }));
  return join(directory, "socket");
}

// The CA certificates trusted for a Host: the system's (which the CLIs use), Node's bundled ones, and `ca_file`.
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { createSecureContext, getCACertificates, rootCertificates, type SecureContext } from "node:tls";
import { systemCertsSync } from "system-ca";
import { SettingsError } from "./errors";
import { readSettingFile } from "./setting-file";

/** Creating a context takes tens of milliseconds, and the Host, artifact store and base URL all use the same one. */
let cachedContext: { cacheKey: string; context: SecureContext } | undefined;

export function getSecureContext(caFile: string | undefined): SecureContext {
  const { NODE_EXTRA_CA_CERTS: extraFile } = process.env;
  const extraCertificates = tryReadCertificates(() => (extraFile ? [readFileSync(extraFile, "utf8")] : []));
  // Deduplicates, because most system certificates are also bundled with Node and parsing each one slows startup.
  const defaultCertificates = new Map(
    [...tryReadCertificates(readSystemCertificates), ...rootCertificates].map((pem) => [pem.replace(/\s/g, ""), pem]),
  );
  const ca = [...defaultCertificates.values(), ...extraCertificates, ...(caFile ? [readCaFile(caFile)] : [])];
  const cacheKey = ca.join();
  if (cachedContext?.cacheKey !== cacheKey) cachedContext = { cacheKey, context: createSecureContext({ ca }) };
  return cachedContext.context;
}

/** Uses `system-ca` except on macOS and Windows: Node's reader parses each certificate repeatedly, which adds 15 ms. */
function readSystemCertificates(): string[] {
  return ["darwin", "win32"].includes(process.platform) ? getCACertificates("system") : systemCertsSync();
}

/** Returns an empty array if `read` throws. A machine such as a minimal container may have no certificate store. */
function tryReadCertificates(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function readCaFile(path: string): string {
  const pem = readSettingFile("ca_file", path).trim().replace(/\r\n?/g, "\n");
  try {
    // Parses the file here, because `createSecureContext` silently ignores text that is not a certificate.
    new X509Certificate(pem);
    return pem;
  } catch {
    throw new SettingsError(
      "ca_file",
      `${path} contains no PEM certificate. It must be UTF-8 text with a "BEGIN CERTIFICATE" line.`,
    );
  }
}

import { X509Certificate } from "node:crypto";
import { join } from "node:path";
import { readFileIfExists, writePrivateFile } from "./files";

export interface ServerIdentity {
  /** The server's certificate followed by its private key. */
  pem: string;
  caFile: string;
}

const RENEWAL_MARGIN_MS = 30 * 86_400_000;

/** Loads the certificate in `dataDir`. Issues a new one if it is missing, invalid or expires within 30 days. */
export async function loadServerIdentity(dataDir: string): Promise<ServerIdentity> {
  const serverFile = join(dataDir, "server.pem");
  const caFile = join(dataDir, "ca.pem");
  const pem = readFileIfExists(serverFile) ?? "";
  if (isCertificateUsable(pem, readFileIfExists(caFile) ?? "")) return { pem, caFile };

  const certificates = await (await import("./certificate-authority")).issueCertificates();
  writePrivateFile(caFile, certificates.authority);
  writePrivateFile(serverFile, certificates.server);
  return { pem: certificates.server, caFile };
}

function isCertificateUsable(serverPem: string, authorityPem: string): boolean {
  try {
    const certificate = new X509Certificate(serverPem);
    const isValidBeyondMargin = Date.parse(certificate.validTo) > Date.now() + RENEWAL_MARGIN_MS;
    return isValidBeyondMargin && certificate.verify(new X509Certificate(authorityPem).publicKey);
  } catch {
    return false;
  }
}

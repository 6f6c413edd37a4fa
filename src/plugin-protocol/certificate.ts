// @peculiar/x509 requires this polyfill to be loaded first.
import "reflect-metadata/lite";
import { SubjectAlternativeNameExtension, X509CertificateGenerator } from "@peculiar/x509";
import { KeyObject, webcrypto } from "node:crypto";

const HOUR_MS = 3_600_000;
const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

export interface ServerIdentity {
  keyPem: string;
  certificatePem: string;
  certificateDer: Buffer;
}

/** Creates a key and certificate for one process. The CLI requires the DNS name `localhost`, even on a Unix socket. */
export async function createServerIdentity(): Promise<ServerIdentity> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: "CN=localhost",
    notBefore: new Date(Date.now() - HOUR_MS),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [new SubjectAlternativeNameExtension([{ type: "dns", value: "localhost" }])],
  });
  return {
    keyPem: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
    certificatePem: certificate.toString("pem"),
    certificateDer: Buffer.from(certificate.rawData),
  };
}

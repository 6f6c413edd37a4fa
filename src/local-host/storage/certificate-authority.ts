// @peculiar/x509 requires the reflect-metadata polyfill to be loaded first.
import "reflect-metadata/lite";
import * as x509 from "@peculiar/x509";
import { KeyObject, webcrypto } from "node:crypto";

const DAY_MS = 86_400_000;
const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/**
 * Issues a CA certificate and a server certificate. The CA's private key is discarded, so trusting `ca.pem` trusts only
 * this server certificate.
 */
export async function issueCertificates(): Promise<{ authority: string; server: string }> {
  const generateKeyPair = (): Promise<webcrypto.CryptoKeyPair> =>
    webcrypto.subtle.generateKey(ALGORITHM, true, ["sign"]);
  const [authorityKeys, serverKeys] = await Promise.all([generateKeyPair(), generateKeyPair()]);
  const issuer = `CN=Takoform local Host ${webcrypto.randomUUID()}`;
  const signingOptions = {
    issuer,
    signingKey: authorityKeys.privateKey,
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 800 * DAY_MS),
  };

  const authority = await x509.X509CertificateGenerator.create({
    ...signingOptions,
    subject: issuer,
    publicKey: authorityKeys.publicKey,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  const server = await x509.X509CertificateGenerator.create({
    ...signingOptions,
    subject: "CN=localhost",
    publicKey: serverKeys.publicKey,
    extensions: [
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension([
        { type: "dns", value: "localhost" },
        { type: "ip", value: "127.0.0.1" },
      ]),
      await x509.AuthorityKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  const serverKey = KeyObject.from(serverKeys.privateKey).export({ type: "pkcs8", format: "pem" }).toString();
  return { authority: `${authority.toString("pem")}\n`, server: `${server.toString("pem")}\n${serverKey}` };
}

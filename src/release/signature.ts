// Creates the detached OpenPGP signature that a provider registry requires.
import { existsSync, readFileSync } from "node:fs";
import { throwDiagnostic } from "./diagnostics";

export interface Signer {
  fingerprint: string;
  sign(content: string): Promise<Uint8Array>;
}

/** `file` is the path of an OpenPGP private key, in ASCII-armored or binary format. */
export async function loadSigner(file: string, passphrase: string | undefined): Promise<Signer> {
  if (!existsSync(file)) throwDiagnostic("signing_key_not_found", { file });
  const openpgp = await import("openpgp");
  const bytes = readFileSync(file);
  const keyPromise = bytes.includes("-----BEGIN")
    ? openpgp.readPrivateKey({ armoredKey: new TextDecoder().decode(bytes) })
    : openpgp.readPrivateKey({ binaryKey: bytes });
  let privateKey = await keyPromise.catch(() => throwDiagnostic("invalid_signing_key", { file }));
  if (!privateKey.isDecrypted()) {
    privateKey = await openpgp
      .decryptKey({ privateKey, passphrase })
      .catch(() => throwDiagnostic("signing_key_encrypted", { file }));
  }
  await privateKey
    .getSigningKey()
    .catch((cause: Error) => throwDiagnostic("signing_key_unusable", { file, reason: cause.message }));
  return {
    fingerprint: privateKey.getFingerprint().toUpperCase(),
    async sign(content) {
      const message = await openpgp.createMessage({ binary: new TextEncoder().encode(content) });
      return (await openpgp.sign({ message, signingKeys: privateKey, detached: true, format: "binary" })) as Uint8Array;
    },
  };
}

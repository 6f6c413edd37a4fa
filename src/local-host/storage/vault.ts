import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createSetupError } from "../diagnostics";
import { readFileIfExists, writePrivateFile } from "./files";
import { DATABASE_FILE } from "./store";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * Encryption and keyed digests with the data directory's key. `purpose` provides domain separation: a value created for
 * one purpose is not valid for another.
 */
export class Vault {
  private readonly key: string;
  private readonly cipherKey: Buffer;

  /** Creates the key only if `dataDir` has no database, so it must be called before `openStore`. */
  constructor(dataDir: string) {
    const file = join(dataDir, "secret.key");
    const storedKey = readFileIfExists(file);
    if (!storedKey?.trim() && existsSync(join(dataDir, DATABASE_FILE)))
      throw createSetupError("host_key_missing", { file });
    this.key = storedKey || randomBytes(32).toString("base64url");
    if (!storedKey) writePrivateFile(file, this.key);
    this.cipherKey = Buffer.from(this.digest("cipher key", ""), "base64url");
  }

  digest(purpose: string, text: string): string {
    return createHmac("sha256", this.key).update(`${purpose}\n${text}`).digest("base64url");
  }

  seal(purpose: string, text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.cipherKey, nonce).setAAD(Buffer.from(purpose));
    return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString("base64url");
  }

  /** Returns the plaintext, or `undefined` if `sealed` is corrupt or was sealed with another key or `purpose`. */
  unseal(purpose: string, sealed: string): string | undefined {
    const bytes = Buffer.from(sealed, "base64url");
    try {
      const decipher = createDecipheriv(CIPHER, this.cipherKey, bytes.subarray(0, NONCE_BYTES))
        .setAAD(Buffer.from(purpose))
        .setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
    } catch {
      return undefined;
    }
  }
}

import { randomInt } from "node:crypto";

const ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789";
export const NAME_SUFFIX_LENGTH = 12;

export function generateName(prefix: string): string {
  return prefix + Array.from({ length: NAME_SUFFIX_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
}

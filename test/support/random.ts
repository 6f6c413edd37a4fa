import { createHash } from "node:crypto";

/** Returns a pseudorandom generator whose sequence is determined by `seed`. */
export function createSeededRandom(seed) {
  let drawCount = 0;
  const drawFraction = () => createHash("md5").update(`${seed}:${drawCount++}`).digest().readUInt32BE() / 2 ** 32;
  const drawInteger = (limit) => Math.floor(drawFraction() * limit);
  return {
    drawInteger,
    drawBoolean: (probability) => drawFraction() < probability,
    pick: <T>(choices: T[]) => choices[drawInteger(choices.length)],
  };
}

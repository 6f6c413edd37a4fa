import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Parses each JSON file in `directory`, in order of file name. The type `Content` is not checked. */
export function readJsonFiles<Content>(directory: string): Content[] {
  return readdirSync(directory)
    .filter((name) => name.endsWith(".json"))
    .sort()
    .map((name) => JSON.parse(readFileSync(join(directory, name), "utf8")) as Content);
}

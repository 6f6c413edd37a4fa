// Implements `npm run docs`: regenerates the reference pages in docs/.
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { GENERATED_DIRECTORIES, generateReferencePages } from "./reference/pages";

async function main(): Promise<void> {
  const pages = await generateReferencePages();
  for (const directory of GENERATED_DIRECTORIES) await rm(join("docs", directory), { recursive: true, force: true });
  for (const [path, text] of Object.entries(pages)) {
    await mkdir(dirname(join("docs", path)), { recursive: true });
    await writeFile(join("docs", path), text);
  }
}

void main();

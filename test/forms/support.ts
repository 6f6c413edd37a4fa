import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { builtinDefinitions } from "../../src/forms";

export const SEEDED_RUN_OPTIONS = { seed: 1, numRuns: 200 };
export const buildReference = (resourceUid) => ({ resourceUid });

export function getBuiltinDefinition(kind, version?) {
  return builtinDefinitions.findLast((form) => form.kind === kind && (!version || form.version === version));
}

/** Returns the complete example definition from the guide. Its Form is not built in. */
export function readGuideExample() {
  const guide = readFileSync(join(__dirname, "../../docs/guides/form-definitions.md"), "utf8");
  return JSON.parse(/```json\n(.*?)```/s.exec(guide)[1]);
}

const tempRoot = mkdtempSync(join(tmpdir(), "takoform-forms-"));
afterAll(() => rmSync(tempRoot, { recursive: true }));

export function createDirectoryWithFiles(files) {
  const directory = mkdtempSync(join(tempRoot, "case-"));
  for (const [name, content] of Object.entries<any>(files)) {
    writeFileSync(
      join(directory, name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  return directory;
}

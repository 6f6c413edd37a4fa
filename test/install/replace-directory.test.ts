import fs from "node:fs";
import { dirname, join } from "node:path";
import { readDirectory, replaceDirectory } from "../../src/release/files";
import { createTempDirectory } from "../support/workspace";

const { renameSync } = fs;
afterEach(() => jest.restoreAllMocks());

/** Installs an old version, then makes the next `failureCount` renames to its directory fail. */
function installWithRenameFailures(failureCount: number) {
  const directory = join(createTempDirectory(), "provider");
  replaceDirectory(directory, { file: { content: "old" } });
  jest.spyOn(fs, "renameSync").mockImplementation((source, target) => {
    if (target === directory && failureCount-- > 0) throw new Error("EPERM");
    renameSync(source, target);
  });
  return directory;
}

test("the old installation is restored if the new one cannot be renamed", () => {
  const directory = installWithRenameFailures(1);
  expect(() => replaceDirectory(directory, { file: { content: "new" } })).toThrow("EPERM");
  expect(fs.readFileSync(join(directory, "file"), "utf8")).toBe("old");
  expect(fs.readdirSync(dirname(directory))).toEqual(["provider"]);
});

test("the old installation is preserved in a backup directory if it cannot be restored", () => {
  const directory = installWithRenameFailures(2);
  expect(() => replaceDirectory(directory, { file: { content: "new" } })).toThrow(
    /\(directory_restore_failed\).*EPERM.*\.staging-\w+\.old/,
  );
  expect(Object.values(readDirectory(dirname(directory))).map(({ content }) => String(content))).toEqual(["old"]);
});

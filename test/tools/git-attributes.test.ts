import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createDirectoryWithFiles } from "../artifact/support";
import { REPOSITORY_ROOT } from "../cdktf/project";

test("a checkout with core.autocrlf, the default on Windows, keeps LF in text and every byte of a stored sample", () => {
  const files = { "provider/launcher/script": "first\nsecond\n", "test/stored/sample.json": "first\r\nsecond\n" };
  const cwd = createDirectoryWithFiles(files);
  copyFileSync(join(REPOSITORY_ROOT, ".gitattributes"), join(cwd, ".gitattributes"));
  // A Git hook sets GIT_DIR and GIT_INDEX_FILE, which would select the project's own repository.
  const env = { PATH: process.env.PATH };
  const runGit = (...args) => execFileSync("git", ["-c", "core.autocrlf=true", ...args], { cwd, env, stdio: "pipe" });
  runGit("init");
  runGit("add", ".");
  for (const path of Object.keys(files)) rmSync(join(cwd, path));
  runGit("checkout-index", "--all", "--force");
  for (const [path, content] of Object.entries(files)) expect(readFileSync(join(cwd, path), "utf8")).toBe(content);
});

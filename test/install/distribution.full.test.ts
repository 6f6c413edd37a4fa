// Tests a first installation from a tarball and from a git URL. Each package is built in its own temporary directory.
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { startTestHost } from "../support/test-host";
import { createCleanEnvironment } from "../../src/tools/mirror";
import { REPOSITORY_ROOT, rewriteLibraryImports, runProgram, runTypeScript } from "../cdktf/project";
import { extractFencedBlocks } from "../docs/pages";
import { Workspace, buildConnectionEnv, installation, createTempDirectory, startProcess } from "../support/workspace";
import { applyQuickstart, readLockedHashes, createUserEnv } from "./support";

const TIMEOUT_MS = 600_000;
const runNpm = (cwd, ...args) =>
  runProgram(cwd, "npm", args, {
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_prefer_offline: "true",
  });

/** Copies the working tree's tracked and untracked files, except ignored ones, to a temporary directory. */
async function copySources() {
  const copy = createTempDirectory("sources");
  const fileList = await runProgram(REPOSITORY_ROOT, "git", [
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  ]);
  for (const path of fileList.split("\0").filter((path) => path && existsSync(join(REPOSITORY_ROOT, path))))
    cpSync(join(REPOSITORY_ROOT, path), join(copy, path));
  return copy;
}

async function buildTarball() {
  const copy = await copySources();
  symlinkSync(join(REPOSITORY_ROOT, "node_modules"), join(copy, "node_modules"));
  await runNpm(copy, "pack");
  return join(
    copy,
    readdirSync(copy).find((name) => name.endsWith(".tgz"))!,
  );
}

async function createGitRepository() {
  const copy = await copySources();
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Test"]])
    await runProgram(copy, "git", args);
  return `git+${pathToFileURL(copy)}`;
}

async function installAndRunQuickstart(cli, specifier) {
  const userEnv = { ...createUserEnv(), PATH: process.env.PATH };
  const tf = new Workspace(cli, { ...userEnv });
  tf.writeFile("package.json", "{}");
  await runNpm(tf.dir, "install", "--allow-git=root", specifier);
  for (const name of ["cdktf", "cdktn", "constructs", "@cdktf", "@cdktn", "typescript"])
    expect(readdirSync(join(tf.dir, "node_modules"))).not.toContain(name);

  const takoform = join(tf.dir, "node_modules/.bin/takoform");
  await runProgram(tf.dir, takoform, ["install"], userEnv);
  const host = startProcess(takoform, ["host", "--port", "0"], {
    cwd: tf.dir,
    env: { ...createCleanEnvironment(), ...userEnv },
  });
  try {
    await Promise.race([
      once(host.child.stdout, "data"),
      host.done.then(({ text }) => Promise.reject(new Error(text))),
    ]);
    const connection = readFileSync(join(tf.dir, ".takoform-host/connection.json"), "utf8");
    Object.assign(tf.env, buildConnectionEnv(JSON.parse(connection)));
    await applyQuickstart(tf);

    const listScript = `import { connect } from "terraform-provider-takoform/client";
      for await (const { name } of connect(${connection}).host.resources()) console.log(name);`;
    expect(await runProgram(tf.dir, "node", [tf.writeFile("list.mjs", listScript)], userEnv)).toBe("hello\n");
  } finally {
    host.signalGroup("SIGTERM");
    await host.done;
  }

  const checkout = new Workspace(cli, {}).write("");
  Object.assign(checkout.env, installation.env);
  await checkout.runSuccessfully("init");
  expect(readLockedHashes(tf)).toEqual(readLockedHashes(checkout));
  return { tf, takoform };
}

/** Runs the first part of the CDKTF guide with the CLI of `library` (cdktf or cdktn). */
async function runCdktfGuide(library, tf, specifier, packages, type) {
  const guide = readFileSync(join(REPOSITORY_ROOT, "docs/guides/cdktf.md"), "utf8");
  const [code, main] = extractFencedBlocks(guide, "ts");
  const project = new Workspace(tf.cli, {});
  project.writeFile("package.json", JSON.stringify({ type }));
  project.writeFile("cdktf.json", extractFencedBlocks(guide, "json")[0]);
  project.writeFile("src/index.ts", code);
  project.writeFile("main.ts", rewriteLibraryImports(library, main));
  await runNpm(project.dir, "install", specifier, ...packages.split(" "));

  // This proxy records and drops every CONNECT request, to detect any attempt to contact a registry.
  const connectTargets: string[] = [];
  const proxy = createServer().on("connect", ({ url }, socket) => (connectTargets.push(url!), socket.destroy()));
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const { HOME, PATH } = tf.env;
  const env = {
    ...{ HOME, PATH, CHECKPOINT_DISABLE: "1", DISABLE_VERSION_CHECK: "1", CI: "1", TERRAFORM_BINARY_NAME: tf.cli.path },
    HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as any).port}`,
  };
  const host = await startTestHost({
    dataDir: join(project.dir, ".takoform-host"),
    simulateEdge: true,
    completeBeforeResponse: true,
  });
  try {
    const runLibraryCli = (...args) =>
      runProgram(project.dir, join(project.dir, "node_modules/.bin", library), args, env);
    await runLibraryCli("synth");
    expect(await runLibraryCli("diff")).toContain("6 to add");
    expect(await runLibraryCli("deploy", "--auto-approve")).toMatch(/url = https:..127/);
    project.writeFile("package.json", JSON.stringify({ type: type === "module" ? "commonjs" : "module" }));
    expect(await runLibraryCli("destroy", "--auto-approve")).toContain("6 destroyed");
  } finally {
    await host.close();
  }
  expect(connectTargets).toEqual([]);
}

test.concurrent(
  "the package installs from a tarball and runs the cdktf guide",
  async () => {
    const specifier = await buildTarball();
    const { tf, takoform } = await installAndRunQuickstart(installation.clis[0], specifier);
    await runProgram(tf.dir, takoform, ["bindings", "--out", "generated"]);
    await runNpm(tf.dir, "install", "cdktf", "constructs");
    const example = readFileSync(join(REPOSITORY_ROOT, "examples/cdktf/main.ts"), "utf8");
    await runTypeScript(
      tf.dir,
      tf.writeFile("main.ts", example.replace("terraform-provider-takoform/cdktf", "./generated")),
    );
    expect(readdirSync(join(tf.dir, "cdktf.out/stacks"))).toEqual(["consumer", "site"]);
    await runCdktfGuide("cdktf", tf, specifier, "cdktf cdktf-cli constructs tsx", "commonjs");
  },
  TIMEOUT_MS,
);

test.concurrent(
  "the package installs from a git URL and runs the cdktn guide",
  async () => {
    const { tf } = await installAndRunQuickstart(installation.clis.at(-1), await createGitRepository());
    // Pack the package that npm already built from the git URL, to avoid a second build.
    const builtPackageDirectory = join(tf.dir, "node_modules/terraform-provider-takoform");
    const specifier = join(tf.dir, (await runNpm(tf.dir, "pack", "--ignore-scripts", builtPackageDirectory)).trim());
    await runCdktfGuide("cdktn", tf, specifier, "cdktn cdktn-cli constructs@10.7 tsx", "module");
  },
  TIMEOUT_MS,
);

// Implements `npm run demo`: runs the complete quickstart against a local Host, in a temporary directory.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Agent, request } from "undici";
import type { Connection } from "../local-host";
import { TAKOFORM_CLI_PATH, createCleanEnvironment, installTempMirror } from "./mirror";
import { findClis } from "./programs";

function logStep(step: string): void {
  console.log(`\n=== ${step}\n`);
}

async function runQuickstart(
  cli: string,
  tempDirectory: string,
  { endpoint, space, token, caFile }: Connection,
): Promise<void> {
  const cwd = join(tempDirectory, "quickstart");
  cpSync("examples/quickstart", cwd, {
    recursive: true,
    filter: (path) => !/\.terraform|\.tfstate/.test(basename(path)),
  });
  const env = {
    ...createCleanEnvironment(),
    ...installTempMirror(tempDirectory),
    ...{ TAKOFORM_ENDPOINT: endpoint, TAKOFORM_SPACE: space, TAKOFORM_TOKEN: token, TAKOFORM_CA_FILE: caFile },
  };
  const runCli = (...args: string[]): void => {
    logStep(`${basename(cli)} ${args.join(" ")}`);
    execFileSync(cli, args, { cwd, env, stdio: "inherit" });
  };
  const fetchPage = async (url: string, expectedStatus: number, expectedText = ""): Promise<void> => {
    logStep(`GET ${url}`);
    const response = await request(url, {
      dispatcher: new Agent({ connect: { ca: readFileSync(caFile) } }),
      reset: true,
    });
    const page = await response.body.text();
    console.log(response.statusCode, page);
    if (response.statusCode !== expectedStatus || !page.includes(expectedText))
      throw new Error(`Expected ${expectedStatus} ${expectedText}`);
  };

  runCli("init");
  runCli("apply", "-auto-approve");
  const url = execFileSync(cli, ["output", "-raw", "endpoint"], { cwd, env, encoding: "utf8" });
  await fetchPage(url, 200, "Hello, Takoform");
  runCli("plan", "-detailed-exitcode");
  runCli("apply", "-auto-approve", "-var=greeting=Hello again");
  await fetchPage(url, 200, "Hello again");
  runCli("destroy", "-auto-approve");
  await fetchPage(url, 404);
}

async function main(): Promise<void> {
  const [cli] = await findClis();
  const tempDirectory = mkdtempSync(join(tmpdir(), "takoform-demo-"));
  const dataDirectory = join(tempDirectory, "host");
  logStep("takoform host");
  const host = spawn(process.execPath, [TAKOFORM_CLI_PATH, "host", "--port", "0", "--data", dataDirectory], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(host, "exit");
  // Ignore SIGINT, so that Ctrl-C terminates only the running child process and the `finally` block still runs.
  process.on("SIGINT", () => {});
  try {
    const [startupMessage] = (await Promise.race([once(host.stdout, "data"), exited])) as [unknown];
    console.log(String(startupMessage).split("\n")[0]);
    await runQuickstart(
      cli,
      tempDirectory,
      JSON.parse(readFileSync(join(dataDirectory, "connection.json"), "utf8")) as Connection,
    );
    logStep("Done");
  } finally {
    host.kill();
    await exited;
    rmSync(tempDirectory, { recursive: true, force: true });
  }
}

main().catch((error: unknown) => {
  console.error(`The demo failed: ${(error as Error).message}`);
  process.exitCode = 1;
});

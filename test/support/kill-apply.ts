// Helpers that send SIGKILL to an apply at a specific point.
import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { waitUntil, type Fixture } from "./scenario";

export async function killProcessGroup(cliProcess) {
  cliProcess.signalGroup("SIGKILL");
  await cliProcess.done;
}

/** Kills the CLI and the provider after the Host accepts a `method` request, before they receive its response. */
export async function killAfterAcceptance(
  { tf, host, takeMutations, externalClient, requests }: Fixture,
  hcl,
  method = "POST",
  ...args
) {
  host.faults.delay({ method, path: "/resources" }, 600_000);
  takeMutations();
  const cliProcess = await tf.write(hcl).start("apply", "-auto-approve", ...args);
  await waitUntil(() => requests.some((request) => request.method === method && request.path.includes("/resources")));
  await killProcessGroup(cliProcess);
  return externalClient.listUids();
}

const countReturnedCreates = (tf) => tf.listJournalFiles().filter((path) => path.includes(".returned.")).length;

/** Kills an apply after `count` creates have returned. The responses to all later creates are delayed. */
export async function killAfterReturns({ tf, host }: Fixture, hcl, count) {
  let createCount = 0;
  host.faults.delay(
    { method: "POST", path: "/resources", when: () => ++createCount > count, times: Infinity },
    600_000,
  );
  const cliProcess = await tf.write(hcl).start("apply", "-auto-approve");
  await waitUntil(() => createCount > count && countReturnedCreates(tf) === count);
  await killProcessGroup(cliProcess);
  host.faults.clear();
}

/** Builds a `terraform_data` resource whose create blocks while the file `hang` exists. */
export const buildSlowResourceBlock = (dependsOn = "") => `
  resource "terraform_data" "slow" {
    depends_on = [${dependsOn}]
    provisioner "local-exec" { command = "while [ -e hang ]; do sleep 0.1; done" }
  }
`;

/** Kills an apply that is blocked in `terraform_data.slow`, after `count` creates returned and the provider exited. */
export async function killAfterShutdown({ tf }: Fixture, hcl, count) {
  tf.writeFile("hang", "");
  const cliProcess = await tf.write(hcl).start("apply", "-auto-approve");
  await waitUntil(() => countReturnedCreates(tf) === count && tf.listJournalFiles().length === count);
  await killProcessGroup(cliProcess);
  rmSync(join(tf.dir, "hang"));
}

/** Writes a `node` script that runs Node.js as a child process, as some version managers do. Returns its path. */
export function createForkingShim(tf) {
  const path = tf.writeFile("shim/node", `#!/bin/sh\n"${process.execPath}" "$@"\nexit $?\n`);
  chmodSync(path, 0o755);
  return path;
}

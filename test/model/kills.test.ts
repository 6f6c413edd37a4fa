// Kills the real CLI and its provider at random moments of an apply.
import { setTimeout as sleep } from "node:timers/promises";
import { killProcessGroup } from "../support/kill-apply";
import { HOST_API_V2, TAKOFORM_V1 } from "../support/protocol-matrix";
import { createSeededRandom } from "../support/random";
import { buildResourceBlock, scenario, waitUntil } from "../support/scenario";
import { installation } from "../support/workspace";

const KILL_COUNT = process.env.SOAK ? 200 : 8;
const [PAIR_COUNT, IDENTICAL_COUNT] = [14, 4];
const EXPECTED_COUNT = 2 * PAIR_COUNT + IDENTICAL_COUNT;
const SLOW_MS = 600;

/**
 * If `isSlowResourceLast` is true, the slow resource runs after the provider has shut down. Otherwise it runs between
 * the parents and the children.
 */
function buildConfig(usesGeneratedNames, isSlowResourceLast) {
  const buildBlock = (label, count, extraArguments = "") =>
    buildResourceBlock(
      `count = ${count}\n ${usesGeneratedNames ? `name_prefix = "${label}-"` : `name = "${label}-\${count.index}"`}\n ${extraArguments}`,
      label,
    );
  const formatDependsOn = (...labels) =>
    `depends_on = [${labels.map((label) => `takoform_resource.${label}`).join(", ")}]`;
  return `
    ${buildBlock("parent", PAIR_COUNT, "spec = { number = count.index }")}
    ${buildBlock("child", PAIR_COUNT, `spec = { parent = takoform_resource.parent[count.index].uid }\n ${isSlowResourceLast ? "" : "depends_on = [terraform_data.slow]"}`)}
    ${buildBlock("alike", IDENTICAL_COUNT)}
    resource "terraform_data" "slow" {
      ${isSlowResourceLast ? formatDependsOn("child", "alike") : formatDependsOn("parent")}
      provisioner "local-exec" { command = "sleep ${SLOW_MS / 1000}" }
    }`;
}

for (let seed = 0; seed < KILL_COUNT; seed++) {
  const { clis } = installation;
  const [usesRemoteState, usesGeneratedNames] = [seed & 2, seed & 4];
  // The parity of the low four bits pairs each protocol with both CLIs, both kinds of state and both kinds of name.
  const api = (seed ^ (seed >> 1) ^ (seed >> 2) ^ (seed >> 3)) & 1 ? TAKOFORM_V1 : HOST_API_V2;
  const title = `kill ${seed}, with ${usesRemoteState ? "http" : "local"} state and ${usesGeneratedNames ? "generated" : "fixed"} names`;
  scenario(
    title,
    { clis: [clis[seed % clis.length]], api, latencyMs: 20 },
    async ({ tf, externalClient, requests, stateServer }) => {
      const random = createSeededRandom(seed);
      if (usesRemoteState) tf.useHttpBackend(stateServer, "state");
      const apply = await tf
        .write(buildConfig(usesGeneratedNames, random.drawBoolean(0.5)))
        .start("apply", "-auto-approve");
      // A kill during startup or planning is harmless, so the random delay starts at a randomly chosen create request.
      const createCount = Math.min(EXPECTED_COUNT, 1 + random.drawInteger(EXPECTED_COUNT * 1.4));
      await waitUntil(
        () =>
          requests.filter(({ method, path }) => method === "POST" && path.endsWith("/resources")).length >= createCount,
      );
      await sleep(random.drawInteger(createCount < EXPECTED_COUNT ? 200 : 2 * SLOW_MS));
      await killProcessGroup(apply);

      const { code, text } = await tf.run("apply", "-auto-approve");
      if (code !== 0) {
        await tf.runSuggestedCommand(text.slice(text.indexOf("Error:")), "resume");
        await tf.runSuccessfully("apply", "-auto-approve");
      }
      expect(tf.listUids()).toEqual(await externalClient.listUids());
      expect(tf.listUids()).toHaveLength(EXPECTED_COUNT);
      // A Resource that was resumed at the wrong address would have been updated, which increments its generation.
      expect((await externalClient.listResources()).filter(({ generation }) => generation > 1)).toEqual([]);
    },
  );
}

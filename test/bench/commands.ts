// Benchmarks of the `takoform` commands that read every Resource of a Space.
import { TAKOFORM_CLI_PATH, createCleanEnvironment } from "../../src/tools/mirror";
import { KEY_VALUE_ENTRY_FORM, buildSeeds } from "./modules";
import { runProgram, tempDirectory, runWithHarness } from "./harness";

/** Measures the command `name` on `count` Resources. `baseline` is the network latency of its requests alone. */
export function measureCommand(name, count, latencyMs) {
  return runWithHarness(latencyMs, async (harness) => {
    harness.host.seed(buildSeeds(count, KEY_VALUE_ENTRY_FORM, "r"));
    const args = [TAKOFORM_CLI_PATH, name, "--connection", harness.host.connectionFile];
    const { takoform } = await harness.measure(
      {
        takoform: {
          run: () => runProgram(process.execPath, args, { env: createCleanEnvironment(), cwd: tempDirectory }),
        },
      },
      3,
    );
    return { takoform, baseline: count > 1 && { medianMs: takoform.requestCount * latencyMs } };
  });
}

// Measures the local Host's startup time, and its read time by number of Resources. Run `npm run build` first.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "undici";
import { KEY_VALUE_ENTRY } from "../../src/local-host";
import { startTestHost } from "../support/test-host";

const RESOURCES = "/apis/forms.takoform.com/v2/resources";
const START_COUNT = 5;
const SAMPLE_COUNT = 500;

/** Medians in milliseconds. Each ratio is the time with 10,000 Resources over the time with 100. */
export async function measureHost() {
  const directory = mkdtempSync(join(tmpdir(), "takoform-host-bench-"));
  try {
    const [firstStartTimes, restartTimes]: number[][] = [[], []];
    for (let run = 0; run < START_COUNT; run++)
      firstStartTimes.push(await measureStartupTime(join(directory, `fresh-${run}`)));
    const { read, list } = await measureReads(directory);
    for (let run = 0; run < START_COUNT; run++) restartTimes.push(await measureStartupTime(join(directory, "10000")));
    return {
      firstStartMs: computeMedian(firstStartTimes),
      restartWith10000Ms: computeMedian(restartTimes),
      read,
      list,
    };
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}

async function measureStartupTime(dataDir: string) {
  const startTime = performance.now();
  const command = [join(__dirname, "../../dist/cli.js"), "host", "--port", "0", "--data", dataDir];
  const child = spawn(process.execPath, command, { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  await Promise.race([once(child.stdout, "data"), exited]);
  const elapsed = performance.now() - startTime;
  if (!child.kill()) throw new Error("takoform host did not start.");
  await exited;
  return elapsed;
}

async function measureReads(directory: string) {
  const hosts = [await startSeededHost(directory, 100), await startSeededHost(directory, 10_000)];
  const compareHosts = async (buildPath: (uids: string[], sample: number) => string) => {
    const times: number[][] = [[], []];
    // Alternating between the Hosts spreads warm-up and machine noise equally over both.
    for (let sample = 0; sample < SAMPLE_COUNT; sample++) {
      for (const [index, { uids, measureRequest }] of hosts.entries())
        times[index].push(await measureRequest(buildPath(uids, sample)));
    }
    const [with100Ms, with10000Ms] = times.map(computeMedian);
    return { with100Ms, with10000Ms, ratio: with10000Ms / with100Ms };
  };
  try {
    return {
      read: await compareHosts((uids, sample) => `${RESOURCES}/${uids[sample % uids.length]}`),
      list: await compareHosts(() => `${RESOURCES}?space=default`),
    };
  } finally {
    for (const { close } of hosts) await close();
  }
}

async function startSeededHost(directory: string, count: number) {
  const host = await startTestHost({ dataDir: join(directory, String(count)) });
  const spec = { key: "greeting", value: "hello" };
  const seeded = host.seed(
    Array.from({ length: count }, (_, index) => ({ form: KEY_VALUE_ENTRY, name: `r${index}`, spec })),
  );
  const { endpoint, token, caFile } = host.connection;
  const client = new Client(endpoint, { connect: { ca: readFileSync(caFile) } });
  return {
    uids: seeded.map(({ uid }) => uid),
    async measureRequest(path: string) {
      const startTime = performance.now();
      const { statusCode, body } = await client.request({
        method: "GET",
        path,
        headers: { authorization: `Bearer ${token}` },
      });
      await body.arrayBuffer();
      if (statusCode !== 200) throw new Error(`${path} gave ${statusCode}.`);
      return performance.now() - startTime;
    },
    close: () => client.close().then(() => host.close()),
  };
}

function computeMedian(values: number[]) {
  return values.toSorted((left, right) => left - right)[Math.floor(values.length / 2)];
}

// Measures the CPU time and memory of descendant processes. It samples /proc, which works for any provider's runtime.
import { readFileSync, readdirSync, readlinkSync } from "node:fs";

const SAMPLE_INTERVAL_MS = 4;
const TICK_MS = 10;

function listChildPids(pid): string[] {
  const lists = readdirSync(`/proc/${pid}/task`).map((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, "utf8"),
  );
  return lists.join(" ").match(/\d+/g) ?? [];
}

/** Measures the processes that `callback` starts, except those whose executable is `cli`. */
export async function measureUsage(callback: () => Promise<void>, cli: string) {
  const preexistingPids = listChildPids(process.pid);
  const usageByPid = new Map<string, { cpuMs: number; peakMb: number }>();
  const sampleProcessTree = (pid) => {
    try {
      listChildPids(pid)
        .filter((child) => !preexistingPids.includes(child))
        .forEach(sampleProcessTree);
      if (pid === process.pid || readlinkSync(`/proc/${pid}/exe`) === cli) return;
      const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
      const peakKb = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1];
      usageByPid.set(pid, { cpuMs: (Number(user) + Number(system)) * TICK_MS, peakMb: Number(peakKb) / 1024 });
    } catch {
      // The process exited while it was being sampled.
    }
  };
  const timer = setInterval(() => sampleProcessTree(process.pid), SAMPLE_INTERVAL_MS);
  await callback().finally(() => clearInterval(timer));
  const usages = [...usageByPid.values()];
  return {
    cpuMs: usages.reduce((sum, usage) => sum + usage.cpuMs, 0),
    peakMb: Math.max(0, ...usages.map((usage) => usage.peakMb)),
  };
}

// Assigns IDs to the provider processes that write to the journal, and checks their liveness. A writer counts as alive
// while its parent CLI process is alive, because the CLI may still save a UID that the writer has returned.
import { createHash, randomBytes } from "node:crypto";
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { stat, utimes } from "node:fs/promises";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { HAS_PROC, getProcessInfo, isProcessRunning, type ProcessInfo } from "./processes";

const HEARTBEAT_INTERVAL_MS = 500;
const HEARTBEAT_TIMEOUT_MS = 5_000;
const PID_NAMESPACE_PATH = "/proc/self/ns/pid";
const BOOT_ID_PATH = "/proc/sys/kernel/random/boot_id";

export interface WriterMonitor {
  /** The ID of this provider process: `<machine ID>_<CLI PID>_<CLI start time>_<random ID>-<provider PID>`. */
  readonly self: string;
  /**
   * Starts a heartbeat that updates the mtime of `path` every 500 ms, for readers on another machine or in another PID
   * namespace. Returns a function that stops it.
   */
  startHeartbeat(path: string): () => void;
  /** `heartbeatPath` is the file whose mtime `writer` updates while it is alive. */
  isAlive(writer: string, heartbeatPath: string): Promise<boolean>;
}

/** If `cli` is not known, each provider process is treated as having a separate CLI process. */
export function createWriterMonitor(cli: ProcessInfo | undefined = getProcessInfo(process.pid)): WriterMonitor {
  const machineId = getMachineId();
  const randomId = randomBytes(4).toString("hex");
  return {
    self: `${cli ? machineId : randomId}_${cli?.pid ?? 0}_${cli?.startTime ?? 0}_${randomId}-${process.pid}`,

    startHeartbeat(path) {
      const touchFile = (): void => void utimes(path, new Date(), new Date()).catch(() => {});
      const timer = setInterval(touchFile, HEARTBEAT_INTERVAL_MS).unref();
      return () => clearInterval(timer);
    },

    async isAlive(writer, heartbeatPath) {
      const [writerMachineId, pid, startTime] = writer.split("_");
      if (writerMachineId !== machineId) return hasActiveHeartbeat(heartbeatPath);
      const processInfo = getProcessInfo(Number(pid));
      // `getProcessInfo` can fail for a running process, so an undefined result does not prove that it has exited.
      return processInfo
        ? processInfo.startTime === startTime
        : isProcessRunning(Number(pid)) && hasActiveHeartbeat(heartbeatPath);
    },
  };
}

/** Identifies the scope in which a PID is unique: one machine, one boot and one PID namespace. */
function getMachineId(): string {
  const pidNamespace = HAS_PROC && existsSync(PID_NAMESPACE_PATH) ? readlinkSync(PID_NAMESPACE_PATH) : "";
  const bootId = HAS_PROC && existsSync(BOOT_ID_PATH) ? readFileSync(BOOT_ID_PATH, "utf8") : "";
  return createHash("sha256").update(`${hostname()} ${pidNamespace} ${bootId}`).digest("hex").slice(0, 12);
}

async function hasActiveHeartbeat(path: string): Promise<boolean> {
  const readMtime = async (): Promise<number | undefined> => (await stat(path).catch(() => undefined))?.mtimeMs;
  const initialMtime = await readMtime();
  if (initialMtime === undefined) return false;
  for (const deadline = Math.min(initialMtime, Date.now()) + HEARTBEAT_TIMEOUT_MS; Date.now() < deadline;) {
    await sleep(HEARTBEAT_INTERVAL_MS / 2);
    if ((await readMtime()) !== initialMtime) return true;
  }
  return false;
}

// After it configures the provider, Terraform may spend almost a second expanding a large `count` or `for_each` before
// its first read. List pages are prefetched in that time, based on the read count of the directory's previous refresh.
import { createHash } from "node:crypto";
import type { Cache } from "../../src/forms/catalog";
import type { CliProcess } from "./cli-process";
import type { HostClients } from "./host-clients";
import { getWorkspace } from "../../src/terraform-cli/state-identity";

interface RefreshRecord {
  /** The `runId` of the CLI process that did the refresh. */
  run?: string | undefined;
  reads: number;
}

/**
 * Starts the prefetch, and returns a function that saves this process's read count for the next run. Returns undefined
 * if this provider process does not do a full refresh.
 */
export function startPrefetch(
  cache: Cache,
  cliProcess: CliProcess,
  hostClients: HostClients,
  space: string,
): (() => void) | undefined {
  const { commandLine, directory, runId } = cliProcess;
  if (!commandLine.isFullRefresh) return undefined;
  const cacheScope = JSON.stringify([
    directory.path,
    getWorkspace(directory),
    hostClients.host.connection.origin,
    space,
  ]);
  const cacheKey = `${createHash("sha256").update(cacheScope).digest("hex").slice(0, 32)}.reads`;
  const lastRefresh = JSON.parse(cache.read(cacheKey)?.toString() ?? '{"reads":0}') as RefreshRecord;
  // A second provider process of the same CLI run applies the plan and does no reads.
  if (lastRefresh.run === runId) return undefined;

  if (lastRefresh.reads > 0) hostClients.batchedReader.prefetch(space, lastRefresh.reads);
  return () => {
    const readCount = hostClients.batchedReader.getReadCount(space);
    if (readCount + lastRefresh.reads > 0)
      cache.write(cacheKey, Buffer.from(JSON.stringify({ run: runId, reads: readCount } satisfies RefreshRecord)));
  };
}

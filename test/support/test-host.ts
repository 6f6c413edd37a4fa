// Starts the local Host in the test's process, with fault injection and other controls that the package does not include.
import type { Resource } from "../../schemas/host-api-v2";
import { startHost, type Connection, type HostOptions } from "../../src/local-host";
import { CURSOR_LIFETIME_MS } from "../../src/local-host/api/paginator";
import { parseConfig, type ConfigInput, type Principal } from "../../src/local-host/config";
import type { LoginAttempt } from "../../src/local-host/login-attempts";
import { syncAllowances } from "../../src/local-host/settlement/allowances";
import { createFaults, type Faults } from "./faults";
import { OperationFaults } from "./faults/operation-faults";
import { RequestFaults, type RequestObserver } from "./faults/request-faults";
import { TargetFaults } from "./faults/target-faults";
import { seedResources, type Seed } from "./seed-resources";

export interface TestHostOptions extends Omit<
  HostOptions,
  "middleware" | "checkpoint" | "getCursorTime" | "wrapBackend"
> {
  latencyMs?: number;
  onRequest?: RequestObserver;
}

export interface TestHost {
  /** The connection settings for the first principal and its first Space. */
  readonly connection: Connection;
  readonly connectionFile: string;
  readonly api: NonNullable<HostOptions["api"]>;
  /** The origin of the content server, which serves published sites and the artifact store. */
  readonly contentOrigin: string;
  readonly faults: Faults;
  /** The delay added to every API response. */
  latencyMs: number;
  getConnection(principal: string): Connection;
  /** Revokes the tokens of `principal` (default: the first principal) and returns its new token. */
  rotateToken(principal?: string): string;
  setOfferings(offerings: NonNullable<ConfigInput["offerings"]>): void;
  /** Takoform v1: the connection settings with the read-only token of `principal` (default: the first principal). */
  getReadOnlyConnection(principal?: string): Connection;
  /** Takoform v1: replaces the configured Allowances. Those that keep their id keep their charges. */
  setAllowances(allowances: NonNullable<ConfigInput["allowances"]>): void;
  /** Takoform v1: marks an Allowance as exhausted, which pauses its Resources and gives them an exit deadline. */
  exhaustAllowance(id: string): void;
  /** Takoform v1: approves the pending login with `userCode` (default: the latest) as `principal`. */
  approveLogin(options?: { userCode?: string; principal?: string }): void;
  denyLogin(options?: { userCode?: string }): void;
  expireLogin(options?: { userCode?: string }): void;
  /** Returns the engine's records, which have the members of a Host API v2 Resource on both protocols. */
  seed(seeds: readonly Seed[]): Resource[];
  close(): Promise<void>;
}

export async function startTestHost(options: TestHostOptions): Promise<TestHost> {
  const requests = new RequestFaults(options);
  const operations = new OperationFaults(() => host.context.store);
  const target = new TargetFaults(() => host.context);
  let cursorClockOffsetMs = 0;
  const host = await startHost({
    ...options,
    middleware: requests.middleware,
    checkpoint: operations.checkpoint,
    wrapBackend: target.wrapBackend,
    getCursorTime: () => Date.now() + cursorClockOffsetMs,
  });
  const { context, connections, principals } = host;
  const { config } = context;

  function getPrincipal(name = config.principals[0].name): Principal {
    const principal = config.principals.find((candidate) => candidate.name === name);
    if (!principal) throw new Error(`There is no principal named ${name}.`);
    return principal;
  }

  function getPendingLogin(userCode?: string): LoginAttempt {
    const attempt = host.logins
      .listPending()
      .findLast((pending) => pending.userCode === (userCode ?? pending.userCode));
    if (!attempt) throw new Error("There is no such pending login.");
    return attempt;
  }

  return {
    api: context.rules.api,
    get connection() {
      return connections.getConnection(getPrincipal());
    },
    get latencyMs() {
      return requests.latencyMs;
    },
    set latencyMs(ms) {
      requests.latencyMs = ms;
    },
    connectionFile: connections.file,
    contentOrigin: context.contentOrigin,
    faults: createFaults({
      requests,
      operations,
      target,
      host,
      expireCursors: () => void (cursorClockOffsetMs += CURSOR_LIFETIME_MS),
    }),
    getConnection: (name) => connections.getConnection(getPrincipal(name)),
    rotateToken(name) {
      const principal = getPrincipal(name);
      for (const token of principals.getTokens(principal)) principals.revokeToken(token);
      connections.write(config.principals);
      return connections.getConnection(principal).token;
    },
    setOfferings(offerings) {
      config.offerings = parseConfig({ offerings }, context.rules).offerings;
    },
    getReadOnlyConnection(name) {
      const connection = connections.getReadOnlyConnection(getPrincipal(name));
      if (!connection) throw new Error(`${context.rules.api} has no read-only token.`);
      return connection;
    },
    setAllowances(allowances) {
      config.allowances = parseConfig({ allowances, principals: config.principals }, context.rules).allowances;
      syncAllowances(context);
    },
    exhaustAllowance(id) {
      const allowance = config.allowances.find((candidate) => candidate.id === id);
      if (!allowance) throw new Error(`There is no Allowance ${id}.`);
      allowance.status = "exhausted";
      syncAllowances(context);
    },
    approveLogin: ({ userCode, principal } = {}) => void (getPendingLogin(userCode).decision = getPrincipal(principal)),
    denyLogin: ({ userCode } = {}) => void (getPendingLogin(userCode).decision = "denied"),
    expireLogin: ({ userCode } = {}) => void (getPendingLogin(userCode).expiresAt = 0),
    seed: (seeds) => seedResources(context, seeds),
    close: () => host.close(),
  };
}

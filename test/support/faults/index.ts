import type { RunningHost } from "../../../src/local-host";
import type { Stage } from "../../../src/local-host/operations/runner";
import type { FailureOptions, Hold, OperationFaults, OperationMatch } from "./operation-faults";
import type { InjectedProblem, RejectionOptions, RequestFaults, RequestMatch } from "./request-faults";
import type { RefreshMatch, TargetFaults } from "./target-faults";

/** The fault injection API for tests. It is not reachable over HTTP. */
export interface Faults {
  /** Handles the request, then destroys the connection or responds with `replacement`, like a failing gateway. */
  loseResponse(match: RequestMatch, replacement?: InjectedProblem): void;
  /** Handles the request immediately and delays the response by `ms`. */
  delay(match: RequestMatch, ms: number): void;
  /** Responds with the error `code`, such as `rate_limited`, without handling the request. */
  rejectRequest(match: RequestMatch, code: InjectedProblem, options?: RejectionOptions): void;

  failOperation(match: OperationMatch, failure?: FailureOptions): void;
  /** Pauses an Operation at `stage` until released. At the default stage, `dispatched`, its status is `running`. */
  holdOperation(match: OperationMatch, stage?: Stage): Hold;
  /** The backend call completes, but the Operation's status is `reconciling` until released. */
  injectUnknownOutcome(match: OperationMatch): Hold;
  /** Expires an Operation's private inputs before dispatch, so its status becomes `waiting_input`. On Takoform v1 it fails. */
  expireSecrets(match: OperationMatch): void;
  /** Makes replay and replenishment return `private_inputs_unverifiable`. A waiting Operation fails. */
  dropComparison(operationId: string): void;

  /** Takoform v1: the execution target is unreachable, so `refresh=true` gives 503. */
  failRefresh(match?: RefreshMatch): void;
  /** Takoform v1: a refresh reports that the managed entity does not exist, until an update reaches the backend. */
  removeEntity(uid: string): void;

  /** Expires the cursors issued so far. */
  expireCursors(): void;
  /** Deletes terminal Operations and their keys. A deleted UID then returns `not_found` instead of `gone`. */
  expireRetention(): void;
  /** Removes pending faults and releases all holds. */
  clear(): void;
}

interface FaultDependencies {
  requests: RequestFaults;
  operations: OperationFaults;
  target: TargetFaults;
  host: RunningHost;
  expireCursors: () => void;
}

export function createFaults({ requests, operations, target, host, expireCursors }: FaultDependencies): Faults {
  return {
    loseResponse: (match, replacement) => requests.loseResponse(match, replacement),
    delay: (match, ms) => requests.delay(match, ms),
    rejectRequest: (match, code, options) => requests.rejectRequest(match, code, options),
    failOperation: (match, failure) => operations.fail(match, failure),
    holdOperation: (match, stage) => operations.hold(match, stage),
    injectUnknownOutcome: (match) => operations.injectUnknownOutcome(match),
    expireSecrets: (match) => operations.expireSecrets(match),
    dropComparison(operationId) {
      operations.dropComparison(operationId);
      host.runner.sweep();
    },
    failRefresh: (match = {}) => target.failRefresh(match),
    removeEntity: (uid) => target.removeEntity(uid),
    expireCursors,
    expireRetention: () => host.context.store.discardExpired(Number.MAX_SAFE_INTEGER),
    clear() {
      requests.clear();
      operations.clear();
      target.clear();
    },
  };
}

import { runWithTimeout } from "../../src/http/clock";
import { deleteResource } from "../../src/lifecycle/delete";
import { waitForOperation } from "../../src/lifecycle/poll-operation";
import { submitMutation } from "../../src/lifecycle/submit";
import { ORIGIN, REPLAY_WINDOW_MS, buildErrorResponse, buildResponse } from "../model/model-host";
import { createFakeHost, buildResource } from "../support/fake-host";

const MINUTE_MS = 60_000;
const buildOperation = (status, effect = "none") => ({
  ...{
    id: "op",
    resourceUid: "a",
    action: "delete",
    generation: 2,
    status,
    effect,
    createdAt: "",
    updatedAt: "",
    retainUntil: "",
  },
});
const tracked = { uid: "a", space: "s", generation: 1, phase: "idle", host: ORIGIN, lastOperation: "op" };

/** Runs `task` against a fake Host. Returns its result or error, the requests sent and the elapsed virtual time. */
async function runAgainstFakeHost(handleRequest, timeoutMs, task) {
  const { host, sent, clock } = createFakeHost(handleRequest);
  const started = clock.now();
  const result = await runWithTimeout(clock, { timeoutMs }, (signal) => task({ host, signal, notify() {} })).catch(
    (error) => error,
  );
  return { result, sent, elapsed: clock.now() - started };
}

test("dependency_conflict is retried for about ten seconds, or until the timeout if waitForDependents is true", async () => {
  const respondWithConflict = () => buildErrorResponse("dependency_conflict");
  const nonDraining = await runAgainstFakeHost(respondWithConflict, 30 * MINUTE_MS, (context) =>
    deleteResource(context, tracked, false),
  );
  const draining = await runAgainstFakeHost(respondWithConflict, 30 * MINUTE_MS, (context) =>
    deleteResource(context, tracked, true),
  );
  expect([nonDraining.result.code, draining.result.reason.lastError.code]).toEqual([
    "dependency_conflict",
    "dependency_conflict",
  ]);
  expect(Math.round(nonDraining.elapsed / 1000)).toBeGreaterThanOrEqual(10);
  expect(Math.round(nonDraining.elapsed / 1000)).toBeLessThanOrEqual(12);
  expect(draining.elapsed).toBe(30 * MINUTE_MS);
});

test.each([
  ["permanent", true, 0, 0],
  ["blocked", true, 5, 8],
  ["transient", false, 1800, 1800],
])("the retry duration matches the conflict status %s", async (conflictStatus, drains, minSeconds, maxSeconds) => {
  let diagnosisCount = 0;
  const diagnoseConflict = async () => (diagnosisCount++, conflictStatus);
  const runDelete = (context) => deleteResource({ ...context, diagnoseConflict }, tracked, drains);
  const { elapsed } = await runAgainstFakeHost(
    () => buildErrorResponse("dependency_conflict"),
    30 * MINUTE_MS,
    runDelete,
  );
  expect(elapsed / 1000).toBeGreaterThanOrEqual(minSeconds);
  expect(elapsed / 1000).toBeLessThanOrEqual(maxSeconds);
  expect(diagnosisCount).toBeLessThan(100);
});

test("resource_busy is retried with the planned generation", async () => {
  const handleRequest = ({ method, path }, _, requestCount) => {
    if (method === "DELETE")
      return requestCount < 30
        ? buildErrorResponse("resource_busy")
        : buildResponse(200, buildOperation("succeeded", "complete"));
    return buildResponse(
      200,
      path.includes("operations") ? buildOperation("running") : buildResource("a", { generation: 5 }),
    );
  };
  const { result, sent } = await runAgainstFakeHost(handleRequest, 30 * MINUTE_MS, (context) =>
    deleteResource(context, tracked, false),
  );
  expect(result).toBeUndefined();
  expect(
    new Set(
      sent.filter(({ method }) => method === "DELETE").map(({ headers }) => headers["takoform-expected-generation"]),
    ),
  ).toEqual(new Set(["1"]));
});

test("replays stop before the replay window ends, even if the timeout has not expired", async () => {
  const submitDelete = (context) =>
    submitMutation(context, {
      action: "delete",
      send: (options) => context.host.submitDelete({ uid: "a", generation: 1 }, options),
    });
  const { result, sent } = await runAgainstFakeHost(
    () => buildErrorResponse("temporarily_unavailable", { "retry-after": "600" }),
    2 * REPLAY_WINDOW_MS,
    submitDelete,
  );
  expect(result.reason.kind).toBe("outcome_unknown");
  expect(sent.at(-1).at - sent[0].at).toBe(REPLAY_WINDOW_MS - 10 * MINUTE_MS);
});

test.each([
  ["paused", "none"],
  ["succeeded", "partial"],
])("an Operation with status %s and effect %s fails with status_not_understood after 10 s", async (status, effect) => {
  const unsupportedOperation = buildOperation(status, effect);
  const { result, elapsed } = await runAgainstFakeHost(
    () => buildResponse(200, unsupportedOperation),
    30 * MINUTE_MS,
    (context) => waitForOperation(context, { operation: unsupportedOperation, retryAfterMs: undefined }),
  );
  expect([result.reason.kind, elapsed]).toEqual(["status_not_understood", 10_000]);
});

test("polling honors the Retry-After of the acceptance, and its interval grows to 10 s", async () => {
  const running = buildOperation("running");
  const { sent } = await runAgainstFakeHost(
    () => buildResponse(200, running),
    10 * MINUTE_MS,
    (context) => waitForOperation(context, { operation: running, retryAfterMs: 3000 }),
  );
  const intervalsMs = sent.slice(1).map(({ at }, index) => at - sent[index].at);
  expect([Math.min(...intervalsMs), intervalsMs.at(-1)]).toEqual([3000, 10_000]);
});

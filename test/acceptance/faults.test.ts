import { READ_OPERATION, READ_RESOURCE, buildHtmlResponse, buildProblemResponse } from "../support/gateway";
import {
  HOST_API_V2,
  RESOURCE_ADDRESS,
  buildResourceBlock,
  getExpectedGeneration,
  scenario,
  waitUntil,
} from "../support/scenario";

const CREATE = /^POST .*\/resources$/;
const collectIdempotencyKeys = (requests) => new Set(requests.map(({ headers }) => headers["idempotency-key"]));

describe("a create that does not finish", () => {
  scenario(
    "returns its UID on Ctrl-C, and can be resumed",
    async ({ tf, host, externalClient, takeMutations, requests }) => {
      const pausedOperation = host.faults.holdOperation({ action: "create" });
      const apply = await tf.write(buildResourceBlock()).start("apply", "-auto-approve");
      const { resourceUid } = await pausedOperation.reached;
      await waitUntil(() => requests.some(({ path }) => path.includes("/operations/")));
      apply.signalGroup("SIGINT");
      expect((await apply.done).text).toMatch(/\(unfinished\).*\(interrupted\).*untaint/);
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({
        uid: resourceUid,
        phase: "pending",
        tainted: true,
        generation: 1,
        output: {},
      });

      pausedOperation.release();
      await externalClient.waitUntilIdle(resourceUid);
      await tf.runSuccessfully("untaint", RESOURCE_ADDRESS);
      await tf.apply();
      expect(takeMutations()).toHaveLength(1);
    },
  );

  scenario(
    "keeps the UID after a timeout, and the next run polls the same Operation",
    { gateway: true },
    async ({ tf, host, gateway, takeMutations }) => {
      const pausedOperation = host.faults.injectUnknownOutcome({ action: "create" });
      const text = await tf.applyExpectingFailure(buildResourceBlock(`timeouts { create = "2s" }`));
      const { id, resourceUid } = await pausedOperation.reached;
      expect(text).toMatch(new RegExp(`\\(unfinished\\).*${id}.*\\(timeout\\).*timeouts.create.*untaint`));
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ uid: resourceUid, tainted: true });
      expect(tf.readState()[RESOURCE_ADDRESS].privateState).toContain(id);

      await tf.runSuccessfully("untaint", RESOURCE_ADDRESS);
      await tf.runSuccessfully("plan", "-out=plan");
      gateway.on(READ_OPERATION, ({ forward }) => forward().finally(pausedOperation.release));
      await tf.runSuccessfully("apply", "plan");
      await tf.runSuccessfully("plan", "-detailed-exitcode");
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({
        uid: resourceUid,
        phase: "idle",
        generation: 1,
        output: { made: "from-it" },
      });
      expect(takeMutations()).toHaveLength(1);
    },
  );

  scenario(
    "leaves a tainted object when its Operation fails, which destroy deletes",
    async ({ tf, host, externalClient }) => {
      host.faults.failOperation({ name: "a" }, { effect: "none", code: "no_room", message: "The disk is full." });
      host.faults.failOperation({ name: "b" }, { effect: "partial" });
      const text = await tf.applyExpectingFailure(buildResourceBlock("", "a") + buildResourceBlock("", "b"));
      expect(text).toMatch(/\(operation_failed\).*effect "none".*no_room: The disk is full\./);
      expect(text).toContain('effect "partial"');
      expect(Object.values(tf.readState())).toMatchObject([
        { tainted: true, phase: "error" },
        { tainted: true, phase: "error" },
      ]);
      await tf.destroy();
      expect(await externalClient.listResources()).toEqual([]);
    },
  );

  scenario("leaves no state and no journal entry when the Host rejects it", async ({ tf, host }) => {
    host.faults.rejectRequest({ method: "POST", path: "/resources" }, "invalid_spec", {
      detail: "Too \u001b[31mblue.",
    });
    expect(await tf.applyExpectingFailure(buildResourceBlock("spec = { a = 1 }"))).toMatch(
      /\(invalid_spec\).*spec = \{ a = 1 \}.*Too \[31mblue/,
    );
    expect(tf.readState()).toEqual({});
    expect(tf.readJournal()).toEqual([]);
  });
});

describe("an update or delete that fails", () => {
  scenario(
    "a rejected update keeps the prior state, and a failed update is planned again",
    async ({ tf, host, api, takeMutations }) => {
      await tf.apply(buildResourceBlock("spec = { a = 1 }"));
      host.faults.rejectRequest({ method: "PUT" }, "invalid_spec");
      await tf.applyExpectingFailure(buildResourceBlock("spec = { a = 2 }"));
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ generation: 1, phase: "idle", spec: { a: 1 } });

      host.faults.failOperation({ action: "update" }, { effect: "partial", code: "half_done", message: "One of two." });
      await tf.applyExpectingFailure();
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({
        generation: 2,
        phase: "error",
        // On takoform.com/v1, state has the confirmed spec.
        spec: { a: api === HOST_API_V2 ? 2 : 1 },
        tainted: false,
      });
      const { actions, warnings } = await tf.plan();
      expect(actions).toEqual({ [RESOURCE_ADDRESS]: "update" });
      expect(warnings).toContain("half_done: One of two.");
      takeMutations();
      await tf.apply();
      expect(takeMutations().map((request) => [getExpectedGeneration(request), request.body])).toEqual([
        ["2", { spec: { a: 2 } }],
      ]);
    },
  );

  scenario(
    "a blocked or failed delete keeps the Resource in state, and a retry succeeds",
    async ({ tf, host, externalClient }) => {
      await tf.apply(buildResourceBlock(`timeouts { delete = "2s" }`));
      const { uid, identity, privateState } = tf.readState()[RESOURCE_ADDRESS];
      host.faults.rejectRequest({ method: "DELETE", times: Infinity }, "dependency_conflict");
      expect(await tf.runExpectingFailure("destroy", "-auto-approve")).toContain("(dependency_conflict)");
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ uid, identity, privateState, generation: 1 });

      host.faults.clear();
      host.faults.failOperation({ action: "delete" });
      await tf.runExpectingFailure("destroy", "-auto-approve");
      expect(tf.readState()[RESOURCE_ADDRESS]).toMatchObject({ uid, identity, generation: 2, phase: "error" });
      expect(tf.readState()[RESOURCE_ADDRESS].privateState).toContain(tf.env.TAKOFORM_ENDPOINT);
      await tf.destroy("-refresh=false");
      expect(await externalClient.listResources()).toEqual([]);
    },
  );

  scenario("deleting an already deleted Resource succeeds", async ({ tf, externalClient }) => {
    await tf.apply(buildResourceBlock());
    await externalClient.delete(tf.readState()[RESOURCE_ADDRESS].uid);
    await tf.destroy("-refresh=false");
    expect(tf.readState()).toEqual({});
  });

  scenario("a replacement waits for the delete", { completeBeforeResponse: false }, async ({ tf, requests }) => {
    await tf.apply(buildResourceBlock());
    requests.length = 0;
    await tf.runSuccessfully("apply", "-auto-approve", `-replace=${RESOURCE_ADDRESS}`);
    const steps = requests.filter(
      ({ method, path }) => path.includes("/operations/") || (method !== "GET" && path.includes("/resources")),
    );
    expect(steps.map(({ method }) => method)).toEqual(["DELETE", "GET", "POST", "GET"]);
  });

  scenario(
    "create_before_destroy with the same name fails and keeps the old Resource",
    async ({ tf, externalClient }) => {
      await tf.apply(buildResourceBlock("lifecycle { create_before_destroy = true }"));
      const { uid } = tf.readState()[RESOURCE_ADDRESS];
      expect(await tf.applyExpectingFailure(undefined, `-replace=${RESOURCE_ADDRESS}`)).toMatch(
        /\(name_conflict\).*\(name_taken\).*name_prefix.*create_before_destroy/,
      );
      expect(await externalClient.listResources()).toMatchObject([{ uid, generation: 1 }]);
      expect(tf.readState()[RESOURCE_ADDRESS].uid).toBe(uid);
    },
  );
});

describe("a mutation with an uncertain outcome", () => {
  scenario(
    "is replayed with the same idempotency key and body, and a later mutation uses a new key",
    { gateway: true },
    async ({ tf, gateway, takeMutations, externalClient }) => {
      const replaceResponses = (pattern, injectedResponses) =>
        injectedResponses.forEach((injectedResponse) =>
          gateway.on(pattern, ({ forward }) => forward().then(() => injectedResponse), 1),
        );
      replaceResponses(CREATE, [
        "reset",
        buildProblemResponse(500, "internal_error"),
        buildHtmlResponse(503),
        buildHtmlResponse(200),
      ]);
      await tf.apply(buildResourceBlock("spec = { a = 1 }"));
      const creates = takeMutations();
      expect(creates).toHaveLength(5);
      expect(new Set(creates.map(({ bodyText }) => bodyText)).size).toBe(1);

      replaceResponses(/^PUT/, ["reset"]);
      await tf.apply(buildResourceBlock("spec = { a = 2 }"));
      expect(await externalClient.listResources()).toMatchObject([{ generation: 2 }]);
      replaceResponses(/^DELETE/, ["reset"]);
      await tf.destroy();
      await tf.apply(buildResourceBlock("spec = { a = 1 }"));
      expect(collectIdempotencyKeys(creates).size).toBe(1);
      expect(collectIdempotencyKeys([...creates, ...takeMutations()]).size).toBe(4);
      expect(await externalClient.listResources()).toMatchObject([
        { uid: tf.readState()[RESOURCE_ADDRESS].uid, generation: 1 },
      ]);
    },
  );

  scenario(
    "is not replayed after the replay window, and is then reconciled by reading",
    { gateway: true, limits: { replayWindowSeconds: 2 } },
    async ({ tf, gateway, externalClient, takeMutations }) => {
      gateway.on(CREATE, ({ forward }) => forward().then(() => "reset"));
      const text = await tf.applyExpectingFailure(buildResourceBlock(`name_prefix = "p-"`));
      const [{ uid }] = await externalClient.listResources();
      expect(text).toMatch(new RegExp(`\\(create_ownership_unknown\\).*\\(unreachable\\).*id = "${uid}"`));
      expect(collectIdempotencyKeys(takeMutations()).size).toBe(1);

      gateway.clear();
      const { sentAt } = JSON.parse(tf.readJournal()[0].text);
      await waitUntil(() => Date.now() > Date.parse(sentAt) + 2000);
      expect(await tf.applyExpectingFailure()).toContain(`id = "${uid}"`);
      await tf.apply(
        `import {\n to = ${RESOURCE_ADDRESS}\n id = "${uid}"\n}\n${buildResourceBlock(`name_prefix = "p-"`)}`,
      );
      expect(takeMutations()).toEqual([]);
      expect(tf.readJournal()).toEqual([]);
    },
  );

  scenario(
    "a create waits for a Resource with the same name to be deleted, then retries with a new key",
    { gateway: true },
    async ({ tf, host, gateway, externalClient, takeMutations }) => {
      const pausedOperation = host.faults.holdOperation({ action: "delete" });
      await externalClient.startDelete(await externalClient.create("it"));
      gateway.on(READ_RESOURCE, ({ forward }) => forward().finally(pausedOperation.release));
      await tf.apply(buildResourceBlock());
      expect(collectIdempotencyKeys(takeMutations()).size).toBe(2);
    },
  );

  scenario("403 is not retried", async ({ tf, host, takeMutations }) => {
    host.faults.rejectRequest({ method: "POST", path: "/resources" }, "forbidden");
    expect(await tf.applyExpectingFailure(buildResourceBlock())).toContain("(forbidden)");
    expect(takeMutations()).toHaveLength(1);
  });
});

describe("polling", () => {
  const pollingOptions = { gateway: true, completeBeforeResponse: false };

  scenario("retries transient errors and honours Retry-After", pollingOptions, async ({ tf, gateway }) => {
    gateway.on(READ_OPERATION, "reset", 1);
    gateway.on(READ_OPERATION, buildHtmlResponse(503), 1);
    gateway.on(READ_OPERATION, { ...buildProblemResponse(429, "rate_limited"), headers: { "retry-after": "2" } }, 1);
    await tf.apply(buildResourceBlock());
    const [create, rateLimitedPoll, nextPoll] = gateway.receivedRequests.filter(
      ({ line }) => CREATE.test(line) || READ_OPERATION.test(line),
    );
    expect(rateLimitedPoll.at - create.at).toBeGreaterThanOrEqual(1000);
    expect(nextPoll.at - rateLimitedPoll.at).toBeGreaterThanOrEqual(2000);
  });

  scenario(
    "treats neither an unknown status nor an expired Operation as success",
    pollingOptions,
    async ({ tf, gateway, api }) => {
      gateway.edit(READ_OPERATION, (json) => ({ ...json, status: "done" }));
      expect(await tf.applyExpectingFailure(buildResourceBlock(`timeouts { create = "3s" }`, "a"))).toMatch(
        /\((status_not_understood|unfinished)\).*"done"/,
      );
      await tf.runSuccessfully("untaint", "takoform_resource.a");

      gateway.on(
        READ_OPERATION,
        api === HOST_API_V2 ? buildProblemResponse(410, "gone") : buildProblemResponse(404, "not_found"),
      );
      expect(
        await tf.applyExpectingFailure(
          buildResourceBlock(`timeouts { create = "3s" }`, "a") + buildResourceBlock("", "b"),
        ),
      ).toContain("(operation_expired)");
      expect(tf.readState()["takoform_resource.b"]).toMatchObject({ tainted: true, uid: expect.any(String) });
    },
  );

  scenario(
    "rereads the token file after a 401, and fails with the UID in state if the token is still invalid",
    pollingOptions,
    async ({ tf, host, gateway, connection, takeMutations }) => {
      Object.assign(tf.env, {
        TAKOFORM_TOKEN: undefined,
        TAKOFORM_TOKEN_FILE: tf.writeFile("token", connection.token),
      });
      gateway.on(READ_OPERATION, ({ forward }) => (tf.writeFile("token", `${host.rotateToken()}\n`), forward()), 1);
      await tf.apply(buildResourceBlock());
      expect(takeMutations()).toHaveLength(1);

      gateway.on(READ_OPERATION, ({ forward }) => (host.rotateToken(), forward()), 1);
      expect(await tf.applyExpectingFailure(buildResourceBlock() + buildResourceBlock("", "b"))).toContain(
        "(unauthenticated)",
      );
      expect(tf.readState()["takoform_resource.b"]).toMatchObject({ tainted: true, uid: expect.any(String) });
    },
  );
});

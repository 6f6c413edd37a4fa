// On Takoform v1, a free fixed name is enough to remove a Resource from state, but not to remove its journal entry.
import { createClients } from "../../src/client";
import { verifyEntry } from "../../src/lifecycle/orphaned-creates";
import { FORM_URL, HOUR_MS, ORIGIN, REPLAY_WINDOW_MS, SPACE } from "../model/host/engine";
import { TakoformV1Host } from "../model/host/takoform-v1";
import { createVirtualClock } from "../model/virtual-clock";

/** Returns a Host with one Resource, and a function that verifies the journal entry of its create. */
function createFixture() {
  const time = { now: Date.UTC(2030, 0) };
  const modelHost = new TakoformV1Host(time, () => ({ durationMs: 0 }), false);
  const request = { form: FORM_URL, space: SPACE, name: "fixed", spec: {} };
  modelHost.mutateExternally("create", undefined, request);
  const [resource] = modelHost.resources.values();
  const entry: any = {
    file: {},
    intent: {
      request,
      scope: { host: ORIGIN, api: "takoform.com/v1" },
      sentAt: new Date(time.now).toISOString(),
      replayWindowSeconds: REPLAY_WINDOW_MS / 1000,
    },
    acceptance: { uid: resource.uid, operation: resource.lastOperation },
  };
  time.now += HOUR_MS;
  const { host } = createClients(
    { endpoint: ORIGIN, token: "token-of-the-test" },
    { exchange: async (request: any) => modelHost.handle(request), clock: createVirtualClock(time) },
  );
  const journal: any = { removeEntry: jest.fn() };
  const context = { host, signal: new AbortController().signal, notify: () => {} };
  return { modelHost, resource, time, journal, verify: () => verifyEntry(context, journal, entry) };
}

test("the entry is kept if the token cannot read its Resource", async () => {
  const { modelHost, resource, journal, verify } = createFixture();
  modelHost.hidden.add(resource.uid);
  expect(await verify()).toMatchObject({ uid: resource.uid, hidden: true });
  expect(journal.removeEntry).not.toHaveBeenCalled();
});

test("the entry is removed if its Resource was deleted", async () => {
  const { modelHost, resource, time, journal, verify } = createFixture();
  modelHost.mutateExternally("delete", resource);
  time.now += HOUR_MS;
  expect(await verify()).toBeUndefined();
  expect(journal.removeEntry).toHaveBeenCalledTimes(1);
});

// A Host client whose requests go to the `handleRequest` function instead of the network, with a virtual clock.
import { createClients } from "../../src/client";
import { DISCOVERY, ORIGIN, buildResponse } from "../model/model-host";
import { createVirtualClock } from "../model/virtual-clock";

export const buildResource = (uid, overrides = {}) => ({
  ...{
    uid,
    form: "https://forms.test/Thing/1",
    space: "s",
    name: uid,
    generation: 1,
    observedGeneration: 1,
    observedAt: null,
  },
  ...{ phase: "idle", spec: {}, observed: {}, output: {}, lastOperation: "op", ...overrides },
});

export function createFakeHost(
  handleRequest,
  { discovery = {}, clock = createVirtualClock() as any, ...settings } = {} as any,
) {
  const sent: any[] = [];
  const exchange = async (request) => {
    if (request.path.endsWith("/takoform/v2")) return buildResponse(200, { ...DISCOVERY, ...discovery });
    sent.push({ ...request, at: clock.now() });
    return handleRequest(request, new URL(request.path, ORIGIN).searchParams, sent.length);
  };
  return { ...createClients({ endpoint: ORIGIN, ...settings }, { exchange, clock }), sent, clock };
}

// The parts of the model Host that the client's and the lifecycle's unit tests use to build responses.
export { ORIGIN, REPLAY_WINDOW_MS, buildResponse } from "./host/engine";
export { DISCOVERY, buildErrorResponse } from "./host/host-api-v2";

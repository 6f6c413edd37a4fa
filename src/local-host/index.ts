export {
  BackendFailure,
  UnknownOutcomeError,
  type Backend,
  type Observation,
  type BackendTask,
} from "./backends/backend";
export { KEY_VALUE_ENTRY } from "./backends/key-value-entry";
export { STATIC_SITE } from "./backends/static-site";
export type { Connection } from "./connection";
export { ApiError } from "./errors";
export type { HostOptions, RunningHost } from "./types";
export { startHost } from "./start";

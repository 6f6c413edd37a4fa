import type { ApiVersion } from "../../schemas/grammar";
import type { ApiServices, Dispatcher } from "./api/dispatcher";
import type { Backend } from "./backends/backend";
import type { ConfigInput } from "./config";
import type { Connections } from "./connection";
import type { ApiRequest } from "./http/request";
import type { OptionalResponse } from "./http/server";
import type { InterfaceApiName } from "./interfaces/discovery";
import type { Checkpoint } from "./operations/runner";

export interface HostOptions extends ConfigInput {
  dataDir: string;
  /** Default: the protocol that `dataDir` was created for, or Host API v2 if it is new. */
  api?: ApiVersion;
  /** The API's port. The default, 0, selects a free port. */
  port?: number;
  /** Default: `config.json` in `dataDir`, if it exists. Settings in these options replace the file's. */
  configFile?: string;
  formsDir?: string;
  /** Keyed by Form URL. Resources of a Form from `formsDir` that has no backend are only validated and stored. */
  backends?: Record<string, Backend>;
  simulateEdge?: boolean;
  /** How long a simulated WorkerVersion drains after it leaves its Deployment. Default: 2000. */
  drainMs?: number;
  /** Responds 200 with the terminal Operation if the backend finishes without I/O. The default depends on `api`. */
  completeBeforeResponse?: boolean;
  /** `normalized` stores specs with defaults filled in and unordered arrays sorted. The default depends on `api`. */
  specStorageMode?: "verbatim" | "normalized";
  /** The Interface API versions to serve. Default: both. */
  interfaceApis?: readonly InterfaceApiName[];
  /** Applied to the backend of every Form. */
  wrapBackend?: (backend: Backend, form: string) => Backend;
  middleware?: Middleware;
  checkpoint?: Checkpoint;
  /** The clock for the expiry of list cursors, in epoch milliseconds. Default: `Date.now`. */
  getCursorTime?: () => number;
}

/** Receives every API request. It calls `dispatcher.respond` to have the request handled. */
export type Middleware = (request: ApiRequest, dispatcher: Dispatcher) => OptionalResponse | Promise<OptionalResponse>;

export interface RunningHost extends ApiServices {
  readonly connections: Connections;
  close(): Promise<void>;
}

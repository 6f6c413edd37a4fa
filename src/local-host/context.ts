import type { FormCatalog } from "../forms";
import type { Backend } from "./backends/backend";
import type { Config } from "./config";
import type { InterfaceApi } from "./interfaces/discovery";
import type { ProtocolRules } from "./protocol";
import type { Store } from "./storage/store";
import type { Vault } from "./storage/vault";

/** The state and configuration shared by all route handlers and background tasks. */
export interface HostContext {
  readonly rules: ProtocolRules;
  readonly config: Config;
  readonly store: Store;
  readonly vault: Vault;
  readonly catalog: FormCatalog;
  /** Keyed by Form URL. A Form without a backend is not supported. */
  readonly backends: ReadonlyMap<string, Backend>;
  readonly interfaceApis: readonly InterfaceApi[];
  readonly contentOrigin: string;
}

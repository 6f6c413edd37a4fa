// The schema of the provider block, and the resolution of its settings with defaults from environment variables.
import type { StoreSettings } from "../src/artifact/publish";
import {
  bool,
  UNKNOWN,
  isWhollyKnown,
  object,
  string,
  stringMap,
  type Known,
  type Planned,
  type Unknown,
} from "../src/plugin-protocol";
import { SettingsError } from "../src/client/errors";
import {
  validateApiVersion,
  validateEndpoint,
  validateHeaders,
  resolveConnectionSettings,
  type ConnectionSettings,
} from "../src/client/settings";
import { checkIdentifier, checkSpace } from "./attribute-checks";
import { throwDiagnostic } from "./diagnostics";

export const providerAttributes = {
  endpoint: string({
    description: "The Host's origin, such as `https://host.example`. Defaults to `TAKOFORM_ENDPOINT`.",
    check: (endpoint) => (endpoint ? validateEndpoint(endpoint) : undefined),
  }),
  api: string({
    description:
      "The protocol: `takoform.com/v1` or `forms.takoform.com/v2` (Host API v2). Defaults to `TAKOFORM_API`, or else to the protocol that the Host offers. If it offers both, the default is Host API v2.",
    check: validateApiVersion,
  }),
  space: string({
    description:
      "The default Space, for creates and data sources. On Takoform v1 it must be the id of the token's Principal, and only the Interface data sources require it. Defaults to `TAKOFORM_SPACE`.",
  }),
  allowance_id: string({
    description:
      "Takoform v1 only. The Allowance that pays for each new Resource whose Offering is not free. Changing it does not move existing Resources. Defaults to `TAKOFORM_ALLOWANCE_ID`.",
  }),
  allow_insecure_loopback: bool({
    description:
      "Allows Takoform v1 over plain HTTP, to a Host on `127.0.0.1`, `[::1]` or `localhost`. Defaults to `TAKOFORM_ALLOW_INSECURE_LOOPBACK`, or else to `false`.",
  }),
  token: string({
    description:
      "The bearer token. Defaults to `TAKOFORM_TOKEN`. If no token or token file is set at all, the provider uses the token that `takoform login` saved.",
    sensitive: true,
  }),
  token_file: string({
    description: "A file that holds the token. It is read again after a 401. Defaults to `TAKOFORM_TOKEN_FILE`.",
  }),
  ca_file: string({
    description: "A file of PEM certificates to trust in addition to the usual roots. Defaults to `TAKOFORM_CA_FILE`.",
  }),
  headers: stringMap({
    description:
      "Extra headers for every request but discovery. Headers of the protocol itself are rejected. Defaults to `TAKOFORM_HEADERS`, a JSON object.",
    sensitive: true,
    check: validateHeaders,
  }),
  journal_dir: string({
    description:
      "Where creates are recorded until a state has them. Defaults to `TAKOFORM_JOURNAL_DIR`, or else `takoform/journal` in Terraform's data directory.",
  }),
  artifact_store: object(
    {
      url: string({
        description: "`s3://bucket/prefix` or `file:///directory`. Defaults to `TAKOFORM_ARTIFACT_STORE`.",
      }),
      base_url: string({
        description:
          "The HTTPS URL at which the Host reads the same objects. Defaults to `TAKOFORM_ARTIFACT_BASE_URL`.",
      }),
      endpoint: string({
        description: "The origin of an S3 API other than Amazon's, such as R2's, MinIO's or GCS's.",
        check: (endpoint) =>
          /^(https?:\/\/[^@?#\s]+)?$/.test(endpoint.trim())
            ? undefined
            : "Expected a URL such as https://s3.example.com, with no credentials.",
      }),
      region: string({ description: "The bucket's region. Defaults to that of the usual AWS settings." }),
      profile: string({ description: "The AWS profile to use, in place of the usual credential chain's choice." }),
    },
    { description: "Where the files of a `source` are published for the Host to fetch." },
  ),
};

type ProviderConfig = Planned<typeof providerAttributes>;

export interface ProviderSettings {
  /** Undefined if no endpoint is set. That is an error only when an operation needs the Host. */
  connection: ConnectionSettings | Unknown | undefined;
  space: string | Unknown | undefined;
  allowanceId?: string | Unknown | undefined;
  journalDirectory: string | undefined;
  store: { [K in keyof StoreSettings]?: string | Unknown | undefined };
  /** The UIDs in `TAKOFORM_ALLOW_DELETE`, for which deletion protection is disabled. */
  allowedDeleteUids: string[];
}

/** An unknown value never falls back to the environment, which may name a different Host. */
export function resolveSettings(config: ProviderConfig, environment: NodeJS.ProcessEnv): ProviderSettings {
  const space = config.space || environment.TAKOFORM_SPACE || undefined;
  const errorMessage = typeof space === "string" && checkSpace(space);
  if (errorMessage) {
    const reason = `The value of ${config.space ? "space" : "TAKOFORM_SPACE"} is invalid. ${errorMessage}`;
    throwDiagnostic("invalid_space_setting", { reason }, ["space"]);
  }

  const { endpoint, token, token_file, ca_file, headers, api, allow_insecure_loopback, journal_dir } = config;
  const isConnectionKnown = isWhollyKnown({
    endpoint,
    token,
    token_file,
    ca_file,
    headers,
    api,
    allow_insecure_loopback,
  });
  return {
    space,
    allowanceId: resolveAllowanceId(config, environment),
    connection: isConnectionKnown
      ? resolveConnection(config as Known<typeof providerAttributes>, environment)
      : UNKNOWN,
    journalDirectory: (typeof journal_dir === "string" && journal_dir) || undefined,
    store: resolveStore(config, environment),
    allowedDeleteUids: (environment.TAKOFORM_ALLOW_DELETE ?? "").split(/[\s,]+/).filter(Boolean),
  };
}

function resolveAllowanceId(
  { allowance_id }: ProviderConfig,
  environment: NodeJS.ProcessEnv,
): ProviderSettings["allowanceId"] {
  if (allowance_id === UNKNOWN) return UNKNOWN;
  const allowanceId = (allowance_id || environment.TAKOFORM_ALLOWANCE_ID)?.trim() || undefined;
  const errorMessage = allowanceId && checkIdentifier(allowanceId);
  if (!errorMessage) return allowanceId;
  const reason = `The value of ${allowance_id ? "allowance_id" : "TAKOFORM_ALLOWANCE_ID"} is invalid. ${errorMessage}`;
  return throwDiagnostic("invalid_allowance_id_setting", { reason }, ["allowance_id"]);
}

function resolveStore(
  { artifact_store: store, ca_file }: ProviderConfig,
  environment: NodeJS.ProcessEnv,
): ProviderSettings["store"] {
  if (store === UNKNOWN) return { url: UNKNOWN, baseUrl: UNKNOWN };
  const normalizeSetting = (value: string | Unknown | null | undefined): string | Unknown | undefined =>
    (typeof value === "string" ? value.trim() : value) || undefined;
  return {
    url: normalizeSetting(store?.url) ?? normalizeSetting(environment.TAKOFORM_ARTIFACT_STORE),
    baseUrl: normalizeSetting(store?.base_url) ?? normalizeSetting(environment.TAKOFORM_ARTIFACT_BASE_URL),
    endpoint: normalizeSetting(store?.endpoint),
    region: normalizeSetting(store?.region),
    profile: normalizeSetting(store?.profile),
    caFile: normalizeSetting(ca_file) ?? normalizeSetting(environment.TAKOFORM_CA_FILE),
  };
}

function resolveConnection(
  config: Known<typeof providerAttributes>,
  environment: NodeJS.ProcessEnv,
): ConnectionSettings | undefined {
  const { endpoint, token, token_file, ca_file, headers, api, allow_insecure_loopback } = config;
  const explicitSettings = {
    endpoint: endpoint ?? undefined,
    token: token ?? undefined,
    tokenFile: token_file ?? undefined,
    caFile: ca_file ?? undefined,
    headers: headers ? omitNullHeaders(headers) : undefined,
    api: (api ?? undefined) as ConnectionSettings["api"],
    allowInsecureLoopback: allow_insecure_loopback ?? undefined,
  };
  try {
    return resolveConnectionSettings(explicitSettings, environment);
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    const { setting, source, message } = error;
    if (setting === "token") return throwDiagnostic("conflicting_tokens", { reason: message });
    return throwDiagnostic(`invalid_${setting}_setting`, { reason: `The value of ${source} is invalid. ${message}` });
  }
}

function omitNullHeaders(headers: Record<string, string | null>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).filter((header): header is [string, string] => header[1] !== null));
}

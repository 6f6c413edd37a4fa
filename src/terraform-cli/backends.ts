// The settings that determine where each backend stores a state. Other settings, such as credentials and retry counts,
// are omitted because they can change between runs while the state stays the same.

/** Maps each setting name to the environment variables that supply it when it is not configured. */
export type BackendSettings = Readonly<Record<string, readonly string[]>>;

export interface Backend {
  location: BackendSettings;
  /** Settings whose change may or may not select a different state at the same `location`. */
  account?: BackendSettings;
  /** If none of these settings is set, the location comes from a file whose changes the provider cannot detect. */
  requiresOneOf?: string[];
}

const HCP_BACKEND: Backend = {
  location: { hostname: ["TF_CLOUD_HOSTNAME"], organization: ["TF_CLOUD_ORGANIZATION"], workspaces: [] },
};

export const BACKENDS: Readonly<Record<string, Backend>> = {
  local: { location: { path: [], workspace_dir: [] } },
  http: { location: { address: ["TF_HTTP_ADDRESS"] }, account: { username: ["TF_HTTP_USERNAME"] } },
  s3: {
    location: { bucket: [], key: [], workspace_key_prefix: [] },
    account: {
      endpoints: [],
      endpoint: ["AWS_ENDPOINT_URL_S3", "AWS_S3_ENDPOINT", "AWS_ENDPOINT_URL"],
      profile: ["AWS_PROFILE"],
    },
  },
  gcs: { location: { bucket: [], prefix: [] } },
  azurerm: { location: { storage_account_name: [], container_name: [], key: [] } },
  cos: { location: { bucket: [], prefix: [], key: [] } },
  oss: { location: { bucket: [], prefix: [], key: [] } },
  oci: { location: { namespace: [], bucket: [], key: [], workspace_key_prefix: [] } },
  consul: {
    location: { path: [] },
    account: { address: ["CONSUL_HTTP_ADDR"], datacenter: [], namespace: ["CONSUL_NAMESPACE"] },
  },
  pg: {
    location: {
      conn_str: ["PG_CONN_STR"],
      schema_name: ["PG_SCHEMA_NAME"],
      table_name: ["PG_TABLE_NAME"],
      database: ["PGDATABASE"],
    },
    account: { host: ["PGHOST"], port: ["PGPORT"], service: ["PGSERVICE"], user: ["PGUSER"] },
  },
  kubernetes: {
    location: { secret_suffix: [], namespace: ["KUBE_NAMESPACE"], host: ["KUBE_HOST"], config_context: ["KUBE_CTX"] },
    account: { config_path: ["KUBE_CONFIG_PATH"], config_paths: ["KUBE_CONFIG_PATHS"] },
    requiresOneOf: ["host", "config_context"],
  },
  remote: HCP_BACKEND,
  cloud: HCP_BACKEND,
};

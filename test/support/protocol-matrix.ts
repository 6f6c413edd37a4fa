// Selects the combinations of CLI and protocol on which a scenario runs.
import { hash } from "node:crypto";
import { API_VERSIONS, type ApiVersion } from "../../schemas/grammar";
import type { TestHostOptions } from "./test-host";

export const [HOST_API_V2, TAKOFORM_V1] = API_VERSIONS;

/** Returns `options.api`, or Host API v2 if `options` has a setting that only that protocol has. */
export function inferApi(options: Partial<TestHostOptions>): ApiVersion | undefined {
  const requiresHostApiV2 =
    options.simulateEdge ||
    options.interfaceApis !== undefined ||
    options.interfaceRoutes !== undefined ||
    options.capabilities?.previews ||
    options.principals?.some(({ spaces }) => spaces.length > 1);
  return options.api ?? (requiresHostApiV2 ? HOST_API_V2 : undefined);
}

/**
 * Without `pinnedApi`, a single CLI runs both protocols, and several CLIs alternate between them, starting at an offset
 * that is a hash of `title`. TEST_PAIRING=inverse swaps the protocols, and TEST_PAIRING=all selects every combination.
 * TEST_API selects one protocol for every CLI.
 */
export function selectCombinations<Cli>(
  title: string,
  clis: Cli[],
  pinnedApi: ApiVersion | undefined,
  { TEST_API, TEST_PAIRING }: NodeJS.ProcessEnv,
): { cli: Cli; api: ApiVersion }[] {
  assertOneOf("TEST_API", TEST_API, API_VERSIONS);
  assertOneOf("TEST_PAIRING", TEST_PAIRING, ["inverse", "all"]);
  const apis = API_VERSIONS.filter((api) => api === (pinnedApi ?? api) && api === (TEST_API || api));
  if (apis.length < 2 || clis.length < 2 || TEST_PAIRING === "all")
    return clis.flatMap((cli) => apis.map((api) => ({ cli, api })));
  const offset = hash("sha256", title, "buffer")[0] + (TEST_PAIRING === "inverse" ? 1 : 0);
  return clis.map((cli, index) => ({ cli, api: apis[(offset + index) % apis.length] }));
}

function assertOneOf(variableName: string, value: string | undefined, allowedValues: readonly string[]) {
  if (value && !allowedValues.includes(value))
    throw new Error(`${variableName} must be unset, ${allowedValues.join(" or ")}, but it is "${value}".`);
}

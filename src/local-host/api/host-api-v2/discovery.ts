import { API_VERSION, DISCOVERY_PATH, type Discovery } from "../../../../schemas/host-api-v2";
import type { Config } from "../../config";
import { createJsonResponse } from "../../http/response";
import type { ApiSurface } from "../dispatcher";
import { DOCUMENTATION_PATH, DOCUMENTATION_RESPONSE } from "../documentation";

export const API_ROOT = `/apis/${API_VERSION}`;

export function buildDiscoveryDocuments({
  capabilities: { offerings, previews, privateInputs },
  limits,
}: Config): ApiSurface["publicDocuments"] {
  return {
    [DOCUMENTATION_PATH]: () => DOCUMENTATION_RESPONSE,
    [DISCOVERY_PATH]: (origin) =>
      createJsonResponse({
        api: API_VERSION,
        baseUrl: origin + API_ROOT,
        documentation: origin + DOCUMENTATION_PATH,
        authentication: { schemes: ["Bearer"], documentation: origin + DOCUMENTATION_PATH },
        capabilities: { offerings, previews, privateInputs },
        limits,
      } satisfies Discovery),
  };
}

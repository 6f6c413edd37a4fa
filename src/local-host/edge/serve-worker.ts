// Handles HTTP requests to a Worker's Endpoint.
import { randomInt } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Resource } from "../../../schemas/host-api-v2";
import { createResponse, createTextResponse } from "../http/response";
import { tryDecodeUriComponent, splitRequestTarget } from "../http/request";
import type { OptionalResponse } from "../http/server";
import { findStoredFiles } from "./artifacts";
import { getSpec, type EdgeContext, type Reference } from "./topology";
import { findActiveDeployment } from "./traffic";

export const INDEX_FILE = "index.html";
const CODE_REQUIRED_RESPONSE = createTextResponse(
  501,
  "This request needs the Worker's code, which the local Host does not run.",
);

export function serveWorker(context: EdgeContext, worker: Reference, message: IncomingMessage): OptionalResponse {
  const deployment = findActiveDeployment(context, worker);
  if (!deployment) return createTextResponse(503, "The Worker has no Deployment.");
  const { assets, handlers } = getSpec<"WorkerVersion">(context.store.resources.require(chooseVersion(deployment)));
  const defaultResponse = handlers.includes("fetch") ? CODE_REQUIRED_RESPONSE : createTextResponse(404, "Not found.");
  if (!assets || assets.runWorkerFirst || !["GET", "HEAD"].includes(message.method ?? "")) return defaultResponse;

  const files = findStoredFiles(context, assets.bundle);
  if (!files)
    return createTextResponse(501, "These assets are only simulated, as they are not from the local Host's store.");
  const requestedPath = tryDecodeUriComponent(splitRequestTarget(message)[0].replace(/\/$/, `/${INDEX_FILE}`).slice(1));
  const fallbackPath = assets.notFoundHandling === "single_page_application" ? INDEX_FILE : undefined;
  const file = files.find(({ path }) => path === requestedPath) ?? files.find(({ path }) => path === fallbackPath);
  return file
    ? createResponse(200, file.mediaType, context.artifacts.read(assets.bundle.resourceUid, file.sha256))
    : defaultResponse;
}

/** Selects a Version UID at random by weight. Uses `observed`, because `spec` changes before the update is applied. */
function chooseVersion({ observed }: Resource): string {
  const selectedVersions = observed.selectedVersions as { resourceUid: string; weight: number }[];
  let remainingWeight = randomInt(selectedVersions.reduce((sum, { weight }) => sum + weight, 0));
  return selectedVersions.find(({ weight }) => (remainingWeight -= weight) < 0)?.resourceUid as string;
}

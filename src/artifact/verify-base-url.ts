// Verifies what an unauthenticated client, such as the Host, receives from `base_url`.
import { randomUUID } from "node:crypto";
import { MAX_MANIFEST_BYTES } from "../../schemas/manifest";
import { systemClock, runWithTimeout } from "../http/clock";
import { isTransportError } from "../client/errors";
import { createHttpExchange, type HttpExchange, type HttpResponse } from "../http/exchange";
import { getRetryDelay } from "../client/retry";
import { computeSha256, type Artifact } from "./build";
import { throwArtifactError } from "./error";

const RESPONSE_TIMEOUT_MS = 5_000;
/** The maximum time to wait for a new object to propagate to a cache or a replica. */
const PROPAGATION_TIMEOUT_MS = 8_000;
const MAX_BACKOFF_STEPS = 3;

export class BaseUrlVerifier {
  readonly #exchange: HttpExchange;

  constructor(
    private readonly baseUrl: string,
    caFile: string | undefined,
  ) {
    this.#exchange = createHttpExchange(new URL(baseUrl).origin, caFile);
  }

  /** Returns a public URL that lists the store's object keys, if there is one. */
  async findListingUrl(bucket: string | undefined, signal: AbortSignal): Promise<string | undefined> {
    const indexUrl = `${this.baseUrl}/manifests/`;
    const fetchPage = async (url: string): Promise<string> => {
      const response = await this.#fetchUrl(url, signal);
      return response instanceof Error || response.status !== 200 ? "" : Buffer.from(response.body).toString();
    };
    // S3 serves the listing at the bucket's root, which a CDN may map to any ancestor of the store's URL.
    const rootUrls = bucket === undefined ? [] : listAncestorUrls(indexUrl);
    const [indexPage = "", nonexistentPage, ...rootPages] = await Promise.all(
      [indexUrl, `${this.baseUrl}/${randomUUID()}/`, ...rootUrls].map(fetchPage),
    );
    // A single-page application returns 200 for every path, so a 200 at `indexUrl` alone does not indicate a listing.
    if (indexPage && (!nonexistentPage || /Index of|Directory listing|[0-9a-f]{64}\.json/.test(indexPage)))
      return indexUrl;
    return rootUrls.find(
      (_, rootIndex) =>
        rootPages[rootIndex]?.includes("<ListBucketResult") && rootPages[rootIndex].includes(`>${bucket}<`),
    );
  }

  /**
   * Fetches the manifest from `url` and compares its digest with `sha256`. Throws if the Host's download is certain to
   * fail. Returns the reason if the check is inconclusive (no response, 401 or 403), since the Host may still succeed.
   */
  async verifyManifest({ url, sha256 }: Artifact, signal: AbortSignal): Promise<string | undefined> {
    const throwMismatchError = (): never => throwArtifactError("base_url", "base_url_content_mismatch", { url });
    const startTime = systemClock.now();
    for (let attempt = 1; ; attempt++) {
      const response = await this.#fetchUrl(url, signal);
      if (isTransportError(response, "response_too_large")) throwMismatchError();
      if (response instanceof Error) return response.message;
      const { status, headers, body } = response;
      if (status === 401 || status === 403) return `The server returned HTTP status ${status}.`;
      if (status === 200 && (headers["content-encoding"] ?? "identity") !== "identity")
        throwArtifactError("base_url", "base_url_compressed", { url });
      if (status === 200) return computeSha256(body) === sha256 ? undefined : throwMismatchError();
      if (status >= 300 && status < 400) throwArtifactError("base_url", "base_url_redirects", { url, status });
      const isRetryable = status === 404 || status === 429 || status >= 500;
      if (!isRetryable || systemClock.now() - startTime > PROPAGATION_TIMEOUT_MS)
        throwArtifactError("base_url", "base_url_http_error", { url, status });
      await systemClock.sleep(getRetryDelay(Math.min(attempt, MAX_BACKOFF_STEPS)), signal);
    }
  }

  async #fetchUrl(url: string, parent: AbortSignal): Promise<HttpResponse | Error> {
    const request = { path: new URL(url).pathname, headers: { "accept-encoding": "identity" } };
    try {
      return await runWithTimeout(systemClock, { parent, timeoutMs: RESPONSE_TIMEOUT_MS }, (signal) =>
        this.#exchange({ method: "GET", ...request, maxResponseBytes: MAX_MANIFEST_BYTES, signal }),
      );
    } catch (error) {
      parent.throwIfAborted();
      return error as Error;
    }
  }
}

function listAncestorUrls(url: string): string[] {
  const parent = new URL("..", url).href;
  return parent === url ? [] : [parent, ...listAncestorUrls(parent)];
}

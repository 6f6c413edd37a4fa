// Builds artifacts from local directories, publishes them, and reports diagnostics. It loads that code on first use.
import { normalizeBaseUrl, describeNonPublicUrlPart } from "../../src/artifact/base-url";
import type { Artifact, ArtifactRequest } from "../../src/artifact/build";
import type { Publisher, StoreSettings } from "../../src/artifact/publish";
import { formatSkippedFiles } from "../../src/artifact/skipped-files";
import { parseLocation } from "../../src/artifact/stores/location";
import { UNKNOWN, type Call, type Unknown } from "../../src/plugin-protocol";
import type { Secrets } from "../../src/secrets/secrets";
import { LOOPBACK_HOSTNAME } from "../../src/client/settings";
import type { ProviderSettings } from "../configuration";
import { createDiagnostic, throwDiagnostic } from "../diagnostics";

export class ArtifactManager {
  /** The CLI plans again just before it applies, and fails if the source directory has changed since the first plan. */
  readonly #artifactsByUrl = new Map<string, Artifact>();
  #publisher: Promise<Publisher> | undefined;

  constructor(
    private readonly store: ProviderSettings["store"],
    private readonly connection: ProviderSettings["connection"],
    private readonly secrets: Secrets,
  ) {}

  /** Returns the normalized `artifact_store.base_url`. Throws if `url` or `base_url` is missing or invalid. */
  getBaseUrl(): string | Unknown {
    const { url, baseUrl } = this.store;
    if (url === undefined || baseUrl === undefined) {
      const missingArguments = url
        ? "`artifact_store.base_url`"
        : baseUrl
          ? "`artifact_store.url`"
          : "`artifact_store`";
      throwDiagnostic("artifact_store_not_configured", { missingArguments }, ["source"]);
    }
    if (url !== UNKNOWN) parseLocation(url);
    return baseUrl === UNKNOWN ? baseUrl : normalizeBaseUrl(baseUrl);
  }

  async build(request: ArtifactRequest): Promise<Artifact> {
    const artifact = (await import("../../src/artifact/build")).buildArtifact(request);
    this.#artifactsByUrl.set(artifact.url, artifact);
    return artifact;
  }

  /** Returns the artifact whose manifest URL is `url`, if this provider process has built it. */
  findByUrl(url: unknown): Artifact | undefined {
    return this.#artifactsByUrl.get(url as string);
  }

  /** Warns about skipped files that need confirmation, and about a manifest URL that a Host may not fetch. */
  reportWarnings({ url, skipped }: Artifact, call: Call): void {
    const skippedWithWarning = [...skipped].filter(([, { action }]) => action === "warn");
    if (skippedWithWarning.length > 0)
      call.warn(createDiagnostic("source_files_skipped", { files: formatSkippedFiles(skippedWithWarning) }));
    const urlPart = describeNonPublicUrlPart(url);
    if (urlPart && !this.#isLoopbackSetup(url))
      call.warn(createDiagnostic("base_url_not_public", { origin: new URL(url).origin, urlPart }));
  }

  /** Publishes the artifact built for `url`. Does nothing if none was built, which happens under `ignore_changes`. */
  async publish(url: string, call: Call): Promise<void> {
    const artifact = this.#artifactsByUrl.get(url);
    if (!artifact) return;
    this.#publisher ??= import("../../src/artifact/publish").then(({ Publisher }) =>
      Publisher.open(this.store as StoreSettings, this.secrets),
    );
    const reason = await (await this.#publisher).publish(artifact, call.signal);
    if (reason !== undefined) call.warn(createDiagnostic("base_url_not_verified", { url, reason }));
  }

  #isLoopbackSetup(url: string): boolean {
    const endpoint = typeof this.connection === "object" ? this.connection.endpoint.trim() : url;
    return [url, endpoint].every((address) => LOOPBACK_HOSTNAME.test(new URL(address).hostname));
  }
}

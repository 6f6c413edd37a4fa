import type { Backend } from "./backend";
import { computePasswordDigest, buildPublicUrl, type PublishingContext } from "./publishing";

export const STATIC_SITE = "https://forms.takoform.example/StaticSite/1.0.0";

/** Creates a backend that serves `spec.files`, with HTTP Basic authentication if the PASSWORD input is set. */
export function createStaticSiteBackend({ store, vault, contentOrigin }: PublishingContext): Backend {
  return {
    apply({ resource, spec, secrets: { PASSWORD: password } }) {
      const { files, index } = spec as { files: Record<string, string>; index: string };
      const passwordProtected = password !== undefined;
      store.content.publish(resource.uid, {
        files,
        index,
        passwordDigest: passwordProtected ? computePasswordDigest(vault, resource, password) : undefined,
      });
      const observed = { ready: true, fileCount: Object.keys(files).length, passwordProtected };
      return { observed, output: { url: buildPublicUrl(contentOrigin, resource) } };
    },
    remove: ({ resource }) => store.content.unpublish(resource.uid),
  };
}

import type { Backend } from "./backend";
import { buildPublicUrl, type PublishingContext } from "./publishing";

export const KEY_VALUE_ENTRY = "https://forms.takoform.example/KeyValueEntry/1.0.0";

/** Creates a backend that serves `spec.value` as plain text at the path `spec.key`. */
export function createKeyValueEntryBackend({ store, contentOrigin }: PublishingContext): Backend {
  return {
    apply({ resource, spec }) {
      const { key, value } = spec as { key: string; value: string };
      store.content.publish(resource.uid, { files: { [key]: value }, index: key, mediaType: "text/plain" });
      // Clients remove `.` and `..` segments even if percent-encoded, so those keys are served as the index file.
      const path = /^\.\.?$/.test(key) ? "" : encodeURIComponent(key);
      return { observed: { ready: true }, output: { url: buildPublicUrl(contentOrigin, resource) + path } };
    },
    remove: ({ resource }) => store.content.unpublish(resource.uid),
  };
}

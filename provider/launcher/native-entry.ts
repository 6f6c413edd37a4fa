// The entry point of the native executable. Its code is precompiled, so it does not use the code cache.
import type { ProviderBundle } from "./code-cache";
import { openUserCache } from "./user-cache";

declare const BUNDLE_DIGEST: string;
declare const require: (path: string) => ProviderBundle;

require("./provider/lib/provider.cjs").start(openUserCache(BUNDLE_DIGEST), () => {});

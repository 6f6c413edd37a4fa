// The backends of Edge Forms that are only stored. Only the generic reference and immutability rules apply to them.
import type { Resource } from "../../../schemas/host-api-v2";
import type { JsonObject } from "../../json";
import type { Backend } from "../backends/backend";
import { getSpec } from "./topology";

function createRecordOnlyBackend(getObserved: (resource: Resource) => JsonObject): Backend {
  return { apply: ({ resource }) => ({ observed: getObserved(resource), output: {} }) };
}

export function createRecordOnlyBackends(): Record<string, Backend> {
  return {
    AtLeastOnceQueue: createRecordOnlyBackend(() => ({ queueExists: true, messageCount: 0 })),
    EdgeKVNamespace: createRecordOnlyBackend(() => ({
      namespaceExists: true,
      maxKeyBytes: 467,
      maxValueBytes: 26_214_400,
      maxMetadataBytes: 1024,
      consistency: "eventual",
    })),
    ObjectBucket: createRecordOnlyBackend(() => ({
      bucketExists: true,
      maxKeyBytes: 979,
      maxObjectBytes: 5_368_709_120,
      maxSinglePutBytes: 314_572_800,
      maxMultipartParts: 10_000,
      consistency: "strong-read-after-write",
    })),
    Container: createRecordOnlyBackend((container) => ({
      ready: true,
      servingGeneration: container.generation,
      imageDigest: getSpec<"Container">(container).image.replace(/^.*@/, ""),
    })),
  };
}

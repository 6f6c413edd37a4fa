import type { FormCatalog } from "../../src/forms";
import { genericType } from "./generic-type";
import type { ResourceType } from "./resource-type";
import { buildTypedResourceType } from "./typed-type";

export interface ResourceTypeRegistry {
  names: string[];
  /** Returns the type named `name`, building it on first use. Returns the generic type if there is no such type. */
  getType: (name: string) => ResourceType;
}

export function createResourceTypeRegistry(catalog: FormCatalog): ResourceTypeRegistry {
  const typeCache = new Map<string, ResourceType>();
  return {
    names: [genericType.name, ...catalog.types.keys()],
    getType(name) {
      const forms = catalog.types.get(name);
      return forms
        ? typeCache.getOrInsertComputed(name, () => buildTypedResourceType(name, forms, catalog))
        : genericType;
    },
  };
}

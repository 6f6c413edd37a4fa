import type { Principal } from "../config";
import { ApiError } from "../errors";
import type { OperationRecord } from "../storage/operations";
import type { StoredResource } from "../storage/resources";
import type { Store } from "../storage/store";

/**
 * Returns the Resource, or `undefined` if it belonged to the principal and was deleted, which is known as long as one
 * of its Operations is retained. Throws the same `not_found` for another principal's `uid` as for an unknown one.
 */
export function authorizeResource(store: Store, { spaces }: Principal, uid: string): StoredResource | undefined {
  const resource = store.resources.getStored(uid);
  const space = (resource ?? store.operations.findAnyByResource(uid))?.space;
  if (space !== undefined && spaces.includes(space)) return resource;
  throw new ApiError("not_found", "No Resource with this UID is visible to this token.");
}

export function requireResource(store: Store, principal: Principal, uid: string): StoredResource {
  const resource = authorizeResource(store, principal, uid);
  if (!resource) throw new ApiError("gone", "The Resource has been deleted.");
  return resource;
}

export function requireOperation(store: Store, { spaces }: Principal, id: string): OperationRecord {
  const record = store.operations.get(id);
  if (record && spaces.includes(record.space)) return record;
  throw new ApiError("not_found", "No Operation with this id is visible to this token, or its retention has ended.");
}

export interface NewObject {
  key: string;
  bytes: Buffer;
  mediaType: string;
}

/** An object store from which a Host downloads artifacts. Objects are never overwritten or deleted. */
export interface Store {
  /** The bucket's name, which is used to recognize a public listing of this store. */
  readonly bucket?: string;
  /** Returns the size in bytes of each of `keys` that is known to exist. */
  getObjectSizes(keys: string[], signal: AbortSignal): Promise<Map<string, number>>;
  put(object: NewObject, signal: AbortSignal): Promise<void>;
  /** Returns whether the store's API allows an unauthenticated client to list its keys. */
  isListable(signal: AbortSignal): Promise<boolean>;
}

export const PARALLEL_REQUESTS = 48;

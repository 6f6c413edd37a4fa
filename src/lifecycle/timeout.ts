/** The default timeout of a create, an update and a delete. */
export const DEFAULT_TIMEOUT_MINUTES = 30;

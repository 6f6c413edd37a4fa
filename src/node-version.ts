const MIN_NODE_MAJOR_VERSION = 26;

/**
 * Returns an error message if Node is older than `MIN_NODE_MAJOR_VERSION`. An older version would fail on new syntax or
 * a missing method, possibly in the middle of a mutation.
 */
export function getNodeVersionError(): string | undefined {
  if (parseInt(process.versions.node) >= MIN_NODE_MAJOR_VERSION) return undefined;
  return `needs Node.js ${MIN_NODE_MAJOR_VERSION} or later, not ${process.version}`;
}

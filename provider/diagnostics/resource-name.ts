/** Formats a Resource for messages as `space/name`, followed by its UID if there is one. */
export function formatResourceName({ space, name, uid }: { space: string; name: string; uid?: string }): string {
  return `${space}/${name}${uid ? ` (UID ${uid})` : ""}`;
}

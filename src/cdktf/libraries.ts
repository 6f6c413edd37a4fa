/** CDKTF, which is archived, and its maintained fork. */
export const LIBRARIES = ["cdktf", "cdktn"] as const;
export type Library = (typeof LIBRARIES)[number];

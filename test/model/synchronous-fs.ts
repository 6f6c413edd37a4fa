// Replaces the functions of node:fs/promises that the journal uses. They skip the thread pool and `fsync`, which took
// most of a simulation's time. A simulated kill loses no written data, so syncing has no effect on the result.
import * as fs from "node:fs";

export const mkdir = async (path, options) => fs.mkdirSync(path, options);
export const readdir = async (path, options) => fs.readdirSync(path, options);
export const rename = async (oldPath, newPath) => fs.renameSync(oldPath, newPath);
export const rm = async (path, options) => fs.rmSync(path, options);
export const writeFile = async (path, data, options) => fs.writeFileSync(path, data, { ...options, flush: false });
/** The journal opens a handle only to sync a directory. */
export const open = async () => ({ sync: async () => {}, close: async () => {} });

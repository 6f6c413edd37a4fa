import type { JournalEntry } from "./entry";
import * as files from "./files";

/** An open entry that this provider process owns. A file system error never fails the entry's create. */
export class Claim {
  constructor(readonly entry: JournalEntry) {}

  /** Returns false if another process considered this one dead and claimed the entry, and so owns the Resource. */
  async markReturned(uid: string): Promise<boolean> {
    const { file } = this.entry;
    try {
      await files.moveEntry(file, file.writer, uid);
      return true;
    } catch {
      // Delete the entry: an `open` entry means that the UID was never returned, so a later run would resume a
      // Resource that may already be in state.
      await this.removeEntry();
      const { files: entryFiles } = await files.listJournalFiles(file.directory).catch(() => ({ files: [] }));
      return !entryFiles.some(({ key, writer }) => key === file.key && writer !== file.writer);
    }
  }

  async removeEntry(): Promise<void> {
    await files.removeEntry(this.entry.file).catch(() => {});
  }
}

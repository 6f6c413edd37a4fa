import type { Database } from "./database";

export const SETTINGS_SCHEMA = `
  CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);`;

/** A key-value table for values that must persist across restarts. */
export class SettingsRepository {
  constructor(private readonly database: Database) {}

  get(name: string): string | undefined {
    return this.database.get<{ value: string }>("SELECT value FROM settings WHERE name = :name", { name })?.value;
  }

  set(name: string, value: string): void {
    this.database.run("REPLACE INTO settings VALUES (:name, :value)", { name, value });
  }

  remove(name: string): void {
    this.database.run("DELETE FROM settings WHERE name = :name", { name });
  }
}

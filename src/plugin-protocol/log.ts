/** The CLI does not parse a longer line as a structured log record. */
const MAX_MESSAGE_LENGTH = 8_000;

export const isLoggingEnabled = Boolean(process.env.TF_LOG_PROVIDER || process.env.TF_LOG);

/** Writes one line for `TF_LOG`. Nothing is redacted here or by the CLI. */
export function writeLog(level: "trace" | "debug" | "info" | "warn" | "error", message: string): void {
  if (!isLoggingEnabled) return;
  const line = {
    "@level": level,
    "@message": message.slice(0, MAX_MESSAGE_LENGTH),
    // The CLI parses only timestamps with exactly six fractional digits.
    "@timestamp": new Date().toISOString().replace("Z", "000Z"),
  };
  process.stderr.write(`${JSON.stringify(line)}\n`);
}

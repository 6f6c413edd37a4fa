import type { Provider } from "../src/plugin-protocol";
import { servePlugin } from "../src/plugin-protocol/server";
import { isProcessRunning } from "../src/lifecycle/journal/processes";
import { loadForms } from "./load-forms";
import type { ProviderBundle } from "./launcher/code-cache";
import { createProvider } from "./provider";
import { Session } from "./session/session";

export const start: ProviderBundle["start"] = (cache, onCall) => {
  // The launcher passes the CLI's PID as an argument. Without a launcher, the CLI is the parent process.
  const cliPid = Number(process.argv[2]) || process.ppid;
  const loadProvider = async (): Promise<Provider> =>
    createProvider(await loadForms(cache), new Session(cliPid, {}, cache));
  void servePlugin({ loadProvider, onCall }, () => isProcessRunning(cliPid));
};

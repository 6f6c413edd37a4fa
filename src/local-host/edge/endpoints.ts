// Each WorkerEndpoint has a separate port, because a site's links start at "/". The port is reused after a restart.
import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Resource } from "../../../schemas/host-api-v2";
import type { JsonObject } from "../../json";
import { getErrorMessage } from "../errors";
import { createTextResponse } from "../http/response";
import { startLoopbackServer, type OptionalResponse, type LoopbackServer } from "../http/server";
import { parseResource } from "../storage/resources";
import { serveWorker } from "./serve-worker";
import { getSpec, type EdgeContext, type Reference } from "./topology";

interface Listener extends LoopbackServer {
  worker?: Reference;
}

export class EndpointListeners {
  readonly #listenersByUid = new Map<string, Listener>();
  /** Listeners opened in advance: an Endpoint needs its address at acceptance, which is synchronous. */
  readonly #spareListeners: Listener[] = [];
  #isClosed = false;

  constructor(
    private readonly context: EdgeContext,
    private readonly pem: string,
  ) {}

  /** Listens on the ports of stored Endpoints. If a port is in use, logs an error and skips that Endpoint. */
  async reopen(): Promise<void> {
    const { catalog, config, store } = this.context;
    const spaces = config.principals.flatMap((principal) => principal.spaces);
    const forms = catalog.all.filter(({ kind }) => kind === "WorkerEndpoint");
    for (const endpoint of forms.flatMap(({ url }) => store.resources.list({ spaces, form: url })).map(parseResource)) {
      const port = URL.parse(endpoint.output.url as string)?.port;
      if (!port) continue;
      await this.#listen(Number(port)).then(
        (listener) => this.#bind(listener, endpoint),
        (cause) => console.error(`The Endpoint "${endpoint.name}" is not served. ${getErrorMessage(cause)}`),
      );
    }
  }

  async prepare(): Promise<void> {
    if (this.#spareListeners.length > 0) return;
    const listener = await this.#listen(0);
    if (this.#isClosed) await listener.close();
    else this.#spareListeners.push(listener);
  }

  /** Returns the next spare listener's address. Seeding opens no listener, so it gets an `.invalid` hostname. */
  getNextAddress(): JsonObject {
    const { hostname, href } = new URL(
      this.#spareListeners.at(-1)?.origin ?? `https://${randomUUID()}.workers.invalid`,
    );
    return { hostname, url: href };
  }

  assign(endpoint: Resource): void {
    const listener = this.#spareListeners.pop();
    if (listener) this.#bind(listener, endpoint);
  }

  async release(uid: string): Promise<void> {
    const listener = this.#listenersByUid.get(uid);
    this.#listenersByUid.delete(uid);
    await listener?.close();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#spareListeners, ...this.#listenersByUid.values()].map((listener) => listener.close()));
  }

  #bind(listener: Listener, endpoint: Resource): void {
    listener.worker = getSpec<"WorkerEndpoint">(endpoint).worker;
    this.#listenersByUid.set(endpoint.uid, listener);
  }

  async #listen(port: number): Promise<Listener> {
    const handleRequest = (message: IncomingMessage): OptionalResponse =>
      listener.worker ? serveWorker(this.context, listener.worker, message) : createTextResponse(404, "Not found.");
    const listener: Listener = await startLoopbackServer({
      port,
      pem: this.pem,
      portConflictHint: "replace the Endpoint",
      respond: handleRequest,
    });
    return listener;
  }
}

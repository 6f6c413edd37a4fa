// An in-memory server for Terraform's `http` backend.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export async function startStateServer() {
  const stateServer = {
    states: new Map<string, string>(),
    rejectsUploads: false,
    address: (path) => `http://127.0.0.1:${(server.address() as any).port}/${path}`,
    close: () => server.close().closeAllConnections(),
  };
  const server = createServer(async (request, response) => {
    const path = request.url!.slice(1);
    // If the client is killed during an upload, `body` is empty and the stored state is unchanged.
    const body = await text(request).catch(() => "");
    if (request.method === "POST" && stateServer.rejectsUploads) return response.writeHead(403).end();
    if (request.method === "POST" && body) stateServer.states.set(path, body);
    const state = stateServer.states.get(path);
    response.writeHead(state ? 200 : 404).end(request.method === "GET" ? state : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return stateServer;
}

import { lookup } from "mrmime";
import type { IncomingMessage } from "node:http";
import { IDENTIFIER } from "../../../schemas/grammar";
import { BINARY_MEDIA_TYPE } from "../../../schemas/manifest";
import { getOwnProperty } from "../../json";
import { createResponse, createTextResponse } from "../http/response";
import { tryDecodeUriComponent, splitRequestTarget } from "../http/request";
import { startLoopbackServer, type OptionalResponse, type LoopbackServer } from "../http/server";
import type { ArtifactStorage } from "../storage/artifacts";
import type { Store } from "../storage/store";
import type { Vault } from "../storage/vault";
import { computePasswordDigest } from "./publishing";

const NOT_FOUND = createTextResponse(404, "Not found.");

/**
 * Starts the server for published content. It uses a separate port so that a site's scripts do not share the API's
 * origin. The port is reused after a restart, because users' Terraform state contains URLs with it.
 */
export async function startContentServer(
  store: Store,
  vault: Vault,
  artifacts: ArtifactStorage,
  pem: string,
  port?: number,
): Promise<LoopbackServer> {
  const server = await startLoopbackServer({
    pem,
    port: port ?? Number(store.settings.get("content-port") ?? 0),
    portConflictHint: "set contentPort in the Host's configuration to another port",
    respond: (message) => serveContent(store, vault, artifacts, message),
  });
  store.settings.set("content-port", String(server.port));
  return server;
}

function serveContent(
  store: Store,
  vault: Vault,
  artifacts: ArtifactStorage,
  message: IncomingMessage,
): OptionalResponse {
  if (message.method !== "GET" && message.method !== "HEAD")
    return createTextResponse(405, "Read-only.", { Allow: "GET, HEAD" });
  const object = artifacts.readStoreObject(splitRequestTarget(message)[0]);
  if (object) return createResponse(200, BINARY_MEDIA_TYPE, object);
  const [, space = "", name = "", ...segments] = splitRequestTarget(message)[0].split("/");
  const publication = IDENTIFIER.test(space) && IDENTIFIER.test(name) && store.content.find(space, name);
  if (!publication) return NOT_FOUND;
  if (segments.length === 0) return createTextResponse(308, "Moved.", { Location: `/${space}/${name}/` });

  const { files, index, mediaType, passwordDigest: expectedDigest } = publication;
  if (
    expectedDigest &&
    expectedDigest !== computePasswordDigest(vault, { space, name }, parseBasicAuthPassword(message))
  ) {
    const challenge = `Basic realm="${space}/${name}", charset="UTF-8"`;
    return createTextResponse(401, "This site requires its password. Any user name is accepted.", {
      "WWW-Authenticate": challenge,
    });
  }

  const path = tryDecodeUriComponent(segments.join("/"));
  if (path === undefined) return NOT_FOUND;
  const file = segments.at(-1) === "" ? path + index : path;
  const text = getOwnProperty(files, file);
  if (text === undefined) return NOT_FOUND;
  return createResponse(200, `${mediaType ?? getMediaType(file)}; charset=utf-8`, text);
}

function getMediaType(file: string): string {
  const mediaType: unknown = lookup(file);
  // mrmime's table inherits from Object.prototype, so `lookup` returns a function for a file named `constructor`.
  return typeof mediaType === "string" ? mediaType : "text/plain";
}

function parseBasicAuthPassword({ headers }: IncomingMessage): string {
  const credentials = Buffer.from(/^Basic +(\S+)$/i.exec(headers.authorization ?? "")?.[1] ?? "", "base64").toString();
  return credentials.slice(credentials.indexOf(":") + 1);
}

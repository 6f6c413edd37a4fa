import { join } from "node:path";
import type { Principal } from "./config";
import type { Principals } from "./principals";
import { writePrivateFile } from "./storage/files";

/** The values that a provider block needs to connect to this Host. */
export interface Connection {
  endpoint: string;
  space: string;
  token: string;
  caFile: string;
  artifactStore: { url: string; base_url: string };
}

/** Builds each principal's `Connection` and writes them to `connection.json`. */
export class Connections {
  readonly file: string;
  /** Has the same structure as `file`, with read-only tokens. It is written only if the protocol has them. */
  readonly readOnlyFile: string;

  constructor(
    dataDir: string,
    private readonly server: Pick<Connection, "endpoint" | "caFile" | "artifactStore">,
    private readonly principals: Principals,
  ) {
    this.file = join(dataDir, "connection.json");
    this.readOnlyFile = join(dataDir, "connection.read-only.json");
  }

  getConnection(principal: Principal): Connection {
    const { endpoint, ...serverSettings } = this.server;
    return { endpoint, space: principal.spaces[0], token: this.principals.getTokens(principal)[0], ...serverSettings };
  }

  getReadOnlyConnection(principal: Principal): Connection | undefined {
    const token = this.principals.getReadOnlyToken(principal);
    return token === undefined ? undefined : { ...this.getConnection(principal), token };
  }

  write(principals: readonly [Principal, ...Principal[]]): void {
    writeConnectionFile(this.file, principals, (principal) => this.getConnection(principal));
    writeConnectionFile(this.readOnlyFile, principals, (principal) => this.getReadOnlyConnection(principal));
  }
}

/** The first principal's connection is the file's top level; any others are under `others`, by name. */
function writeConnectionFile(
  file: string,
  [firstPrincipal, ...otherPrincipals]: readonly [Principal, ...Principal[]],
  getConnection: (principal: Principal) => Connection | undefined,
): void {
  const connection = getConnection(firstPrincipal);
  if (!connection) return;
  const others =
    otherPrincipals.length > 0
      ? Object.fromEntries(otherPrincipals.map((principal) => [principal.name, getConnection(principal)]))
      : undefined;
  writePrivateFile(file, `${JSON.stringify({ ...connection, others }, null, 2)}\n`);
}

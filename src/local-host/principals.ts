import { randomBytes, randomUUID } from "node:crypto";
import type { Principal } from "./config";
import type { HostContext } from "./context";
import { ApiError } from "./errors";
import type { SessionRecord } from "./storage/sessions";

/** A principal, with the properties of the token that authenticated the request. */
export interface Caller extends Principal {
  readonly isReadOnly?: boolean;
  readonly sessionId?: string;
}

/** Maps bearer tokens to principals. Generated tokens are derived from the vault's key, so they are not stored. */
export class Principals {
  private readonly revokedDigests: Set<string>;
  private readonly callerByDigest = new Map<string, Caller>();

  constructor(private readonly context: HostContext) {
    this.revokedDigests = new Set(context.store.settings.get("revoked-tokens")?.split(" "));
    this.rebuildIndex();
  }

  authenticate(authorization: string | undefined): Caller {
    const token = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
    const caller = token && this.findCaller(token);
    if (caller) return caller;
    const detail = token ? "The bearer token is not valid on this Host." : "The request has no bearer token.";
    throw new ApiError("unauthenticated", `${detail} A valid token is in the Host's connection.json.`, {
      headers: { "WWW-Authenticate": 'Bearer realm="takoform"' },
    });
  }

  findCaller(token: string): Caller | undefined {
    const digest = this.digestToken(token);
    return this.callerByDigest.get(digest) ?? this.findSessionCaller(digest);
  }

  /** Returns a generated token that can only read, or `undefined` if the protocol has no such tokens. */
  getReadOnlyToken({ name }: Principal): string | undefined {
    const { rules, vault } = this.context;
    return rules.issuesReadOnlyTokens ? `tk_${vault.digest("read-only token", name)}` : undefined;
  }

  /** Returns a new session and its token. Only a keyed digest of the token is stored. */
  createSession({ name }: Principal, clientName: string | null): { session: SessionRecord; token: string } {
    const token = `tk_${randomBytes(32).toString("base64url")}`;
    const createdAt = new Date().toISOString();
    const session = { id: randomUUID(), principal: name, clientName, createdAt, lastUsedAt: null };
    this.context.store.sessions.add(session, this.digestToken(token));
    return { session, token };
  }

  /** Returns the configured tokens that are not revoked or, if there are none, one generated token. */
  getTokens({ name, tokens }: Principal): [string, ...string[]] {
    const isValid = (token: string): boolean => !this.revokedDigests.has(this.digestToken(token));
    const [firstToken, ...otherTokens] = tokens.filter(isValid);
    if (firstToken) return [firstToken, ...otherTokens];
    for (let serial = 0; ; serial++) {
      const generatedToken = `tk_${this.context.vault.digest("generated token", `${name} ${serial}`)}`;
      if (isValid(generatedToken)) return [generatedToken];
    }
  }

  /** Permanently revokes `token`. If it was its principal's last one, `getTokens` returns a newly generated token. */
  revokeToken(token: string): void {
    this.revokedDigests.add(this.digestToken(token));
    this.context.store.settings.set("revoked-tokens", [...this.revokedDigests].join(" "));
    this.rebuildIndex();
  }

  private findSessionCaller(tokenDigest: string): Caller | undefined {
    const session = this.context.store.sessions.recordUse(tokenDigest);
    const principal = this.context.config.principals.find(({ name }) => name === session?.principal);
    return principal && { ...principal, sessionId: session?.id };
  }

  private rebuildIndex(): void {
    this.callerByDigest.clear();
    for (const principal of this.context.config.principals) {
      for (const token of this.getTokens(principal)) this.callerByDigest.set(this.digestToken(token), principal);
      const readOnlyToken = this.getReadOnlyToken(principal);
      if (readOnlyToken) this.callerByDigest.set(this.digestToken(readOnlyToken), { ...principal, isReadOnly: true });
    }
  }

  private digestToken(token: string): string {
    return this.context.vault.digest("token", token);
  }
}

export function assertWriteAccess({ isReadOnly }: Caller): void {
  if (isReadOnly) throw new ApiError("forbidden", "This token is read-only.");
}

/** Throws `forbidden` unless the principal has `space`. The error does not reveal whether the Space exists. */
export function assertSpaceAccess({ spaces }: Principal, space: string): void {
  if (spaces.includes(space)) return;
  throw new ApiError(
    "forbidden",
    `This token has no access to Space "${space}". It has access to: ${spaces.join(", ")}.`,
  );
}

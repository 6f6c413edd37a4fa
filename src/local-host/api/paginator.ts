import { stringifyJson } from "../../json";
import type { HostContext } from "../context";
import { ApiError } from "../errors";
import { createResponse, type HttpResponse } from "../http/response";
import type { ApiCall } from "./dispatcher";

export const CURSOR_LIFETIME_MS = 3_600_000;

interface Cursor {
  after: string;
  expiresAt: number;
}

/** Returns up to `count` items that follow the item with the sort key `after`, each with its sort key and JSON text. */
type ItemSource = (after: string, count: number) => { id: string; text: string }[];

/**
 * Paginates lists. A cursor is encrypted and bound to its principal, path and filters, so it reveals no data and is
 * rejected in any other query.
 */
export class Paginator {
  constructor(
    private readonly context: HostContext,
    private readonly getTime: () => number = Date.now,
  ) {}

  getPage(
    { request, principal }: ApiCall,
    query: { limit?: number; cursor?: string },
    source: ItemSource,
  ): HttpResponse {
    const { maxPageSize } = this.context.config.limits;
    const { limit = maxPageSize, cursor, ...filters } = query;
    if (limit < 1 || limit > maxPageSize) throw new ApiError("invalid_request", `limit must be 1 to ${maxPageSize}.`);

    const cursorScope = stringifyJson(["cursor", principal.name, request.path, filters]);
    const candidates = source(cursor === undefined ? "" : this.decodeCursor(cursorScope, cursor), limit + 1);
    const items = candidates.slice(0, limit);
    const lastItem = candidates.length > limit ? items.at(-1) : undefined;
    const nextCursor = lastItem ? `"${this.encodeCursor(cursorScope, lastItem.id)}"` : "null";
    return createResponse(
      200,
      "application/json",
      `{"items":[${items.map(({ text }) => text).join(",")}],"nextCursor":${nextCursor}}`,
    );
  }

  /** Paginates a list that is in memory, in ascending order of `getKey`. */
  getSortedPage<Item>(
    call: ApiCall,
    query: { limit?: number; cursor?: string },
    items: readonly Item[],
    getKey: (item: Item) => string,
  ): HttpResponse {
    return this.getPage(call, query, (after, count) =>
      items
        .filter((item) => getKey(item) > after)
        .sort((left, right) => (getKey(left) < getKey(right) ? -1 : 1))
        .slice(0, count)
        .map((item) => ({ id: getKey(item), text: stringifyJson(item) })),
    );
  }

  private encodeCursor(cursorScope: string, after: string): string {
    const cursor: Cursor = { after, expiresAt: this.getTime() + CURSOR_LIFETIME_MS };
    return this.context.vault.seal(cursorScope, JSON.stringify(cursor));
  }

  private decodeCursor(cursorScope: string, sealedCursor: string): string {
    const text = this.context.vault.unseal(cursorScope, sealedCursor);
    if (!text) throw new ApiError("invalid_request", "The cursor was not issued for this principal and these filters.");
    const { after, expiresAt } = JSON.parse(text) as Cursor;
    if (expiresAt > this.getTime()) return after;
    throw new ApiError("cursor_expired", "The cursor has expired. Start again at the first page.");
  }
}

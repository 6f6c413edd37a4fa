import type { Page } from "./model";
import { TransportError, hasCode, isTransportError } from "./errors";

export const MAX_LIST_ITEMS = 200_000;
const MAX_EMPTY_PAGES = 1_000;
const MAX_RESTARTS = 5;

/** Yields each item of a paginated list once. Only a null `nextCursor` ends the list; any other stop throws. */
export async function* paginateItems<Item>(
  fetchPage: (cursor: string | undefined, limit: number | undefined) => Promise<Page<Item>>,
  getItemId: (item: Item) => string,
  maxPageSize: number,
): AsyncGenerator<Item> {
  const seenIds = new Set<string>();
  let cursor: string | undefined;
  let limit: number | undefined;
  let restartCount = 0;
  let emptyPageCount = 0;
  for (;;) {
    let page: Page<Item>;
    try {
      page = await fetchPage(cursor, limit);
    } catch (error) {
      if (hasCode(error, "cursor_expired") && restartCount++ < MAX_RESTARTS) cursor = undefined;
      // A full page of very large Resources can exceed the response size limit, so retry with a smaller `limit`.
      else if (isTransportError(error, "response_too_large") && limit !== 1)
        limit = Math.ceil((limit ?? maxPageSize) / 10);
      else throw error;
      continue;
    }
    const previousItemCount = seenIds.size;
    for (const item of page.items) {
      if (seenIds.has(getItemId(item))) continue;
      seenIds.add(getItemId(item));
      yield item;
    }
    if (page.nextCursor === null) return;
    // After a restart, pages without new items are expected until pagination reaches its previous position.
    emptyPageCount = seenIds.size > previousItemCount ? 0 : emptyPageCount + 1;
    if (
      page.nextCursor === cursor ||
      emptyPageCount > MAX_EMPTY_PAGES + seenIds.size ||
      seenIds.size > MAX_LIST_ITEMS
    ) {
      throw new TransportError(
        "invalid_response",
        `The list does not end. Its cursors repeat, or it has more than ${MAX_LIST_ITEMS} items.`,
      );
    }
    cursor = page.nextCursor;
  }
}

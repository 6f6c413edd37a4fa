import type { Env } from "./index.env";

export default {
  async fetch(request: Request, env: Env) {
    await env.JOBS.send(request.url);
    return new Response(`Prices are in ${env.currency}.\n`);
  },
  async queue(batch: { messages: unknown[] }, env: Env) {
    await env.CACHE.put("last-batch-size", String(batch.messages.length));
  },
  async scheduled(_event: unknown, env: Env) {
    await env.DB.execute("DELETE FROM carts WHERE abandoned");
  },
};

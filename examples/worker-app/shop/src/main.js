/* global Response */
export default {
  async fetch(request, env) {
    await env.JOBS.send(request.url);
    return new Response(`Prices are in ${env.currency}.\n`);
  },
  async queue(batch, env) {
    await env.CACHE.put("last-batch-size", String(batch.messages.length));
  },
  async scheduled(event, env) {
    await env.DB.execute("DELETE FROM carts WHERE abandoned");
  },
};

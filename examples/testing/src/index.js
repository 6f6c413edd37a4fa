/* global Response */
export default { fetch: () => new Response("Hello") };

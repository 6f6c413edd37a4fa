import { match } from "path-to-regexp";
import { getOwnProperty } from "../../json";
import { ApiError } from "../errors";
import { tryDecodeUriComponent, type ApiRequest } from "./request";

type Methods<Handler> = Partial<Record<"GET" | "POST" | "PUT" | "DELETE", Handler>>;

/** Returns the handler for `request` and the path parameters. A parameter is "" if the route does not have it. */
export type Router<Handler> = (request: ApiRequest) => { handler: Handler; id: string; revision: string };

export function createRouter<Handler>(root: string, routeTable: Record<string, Methods<Handler>>): Router<Handler> {
  const routes = Object.entries(routeTable).map(([pattern, methods]) => ({
    matches: match<{ id?: string; revision?: string }>(root + pattern, {
      sensitive: true,
      trailing: false,
      decode: (segment) => tryDecodeUriComponent(segment) ?? segment,
    }),
    handlers: methods.GET ? { ...methods, HEAD: methods.GET } : methods,
  }));

  return ({ method, path }) => {
    for (const { matches, handlers } of routes) {
      const matchResult = matches(path);
      if (!matchResult) continue;
      const handler = getOwnProperty(handlers, method);
      if (handler) return { handler, id: "", revision: "", ...matchResult.params };
      const allowedMethods = Object.keys(handlers).join(", ");
      throw new ApiError("method_not_allowed", `This route allows only ${allowedMethods}.`, {
        headers: { Allow: allowedMethods },
      });
    }
    throw new ApiError("not_found", "This Host has no such route.");
  };
}

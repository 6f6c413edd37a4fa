import type { ApiRequest } from "../../http/request";
import type { HttpResponse } from "../../http/response";
import type { ApiCall } from "../dispatcher";

export const API_ROOT = "/apis/takoform.com/v1";

type Result = HttpResponse | Promise<HttpResponse>;

/** A function handles a route that requires a token. `public` handles one that ignores the Authorization header. */
export type Route =
  | ((call: ApiCall & { revision: string }) => Result)
  | { public: (call: { request: ApiRequest; id: string }) => Result };

/** Routes by path pattern and method. */
export type RouteTable = Record<string, Partial<Record<"GET" | "POST" | "PUT" | "DELETE", Route>>>;

/** The protocol has no Spaces. A Principal's id is its first Space, which is the namespace of its Resources. */
export function getPrincipalId({ spaces }: ApiCall["principal"]): string {
  return spaces[0];
}

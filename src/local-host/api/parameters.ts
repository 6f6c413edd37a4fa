// The request parameters that both protocols have.
import * as z from "zod";
import { IDEMPOTENCY_KEY, IDENTIFIER } from "../../../schemas/grammar";
import { ApiError } from "../errors";
import type { ApiRequest } from "../http/request";

export const identifier = z.string().regex(IDENTIFIER, "expected 1 to 128 letters, digits, '.', '_' or '-'");

export function parsePathId({ id }: { id: string }): string {
  if (IDENTIFIER.test(id)) return id;
  throw new ApiError("invalid_request", "The path does not contain a well-formed UID or id.");
}

export function parseIdempotencyKey(request: ApiRequest): string {
  const key = request.getHeader("Idempotency-Key") ?? "";
  if (IDEMPOTENCY_KEY.test(key)) return key;
  throw new ApiError("invalid_request", "Send an Idempotency-Key of 16 to 128 letters, digits, '.', '_', ':' or '-'.");
}

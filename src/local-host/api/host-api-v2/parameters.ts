import * as z from "zod";
import { BARE_HTTPS_URL } from "../../../../schemas/grammar";
import { ApiError } from "../../errors";
import type { ApiRequest } from "../../http/request";
import { identifier } from "../parameters";

const DECIMAL = /^\d+$/;

const form = z.string().regex(BARE_HTTPS_URL, "expected an HTTPS URL without userinfo, query or fragment");
const pageParameters = {
  limit: z.string().regex(DECIMAL, "expected an integer").transform(Number).optional(),
  cursor: z.string().optional(),
};

export const SupportQuery = z.strictObject({ form });
export const OfferingsQuery = z.strictObject({ form, space: identifier, ...pageParameters });
export const ResourcesQuery = z
  .strictObject({ form, space: identifier, name: identifier, ...pageParameters })
  .partial();

export function parseExpectedGeneration(request: ApiRequest): number {
  const text = request.getHeader("Takoform-Expected-Generation");
  if (text === undefined) {
    throw new ApiError("expected_generation_required", "Send the current generation in Takoform-Expected-Generation.");
  }
  if (DECIMAL.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new ApiError("invalid_request", "Takoform-Expected-Generation must be a decimal integer below 2^53.");
}

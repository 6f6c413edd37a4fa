import { Create, PreviewRequest, Replenishment, Update, type Preview } from "../../../../schemas/host-api-v2";
import type { HostContext } from "../../context";
import { ApiError } from "../../errors";
import { createJsonResponse, type HttpResponse } from "../../http/response";
import { acceptChange, replenishPrivateInputs } from "../../operations/acceptance";
import { admitChange, authorizeChange, type Change } from "../../operations/admission";
import type { OperationRunner } from "../../operations/runner";
import { isTerminal } from "../../storage/operations";
import { API_ROOT } from "./discovery";
import { parseExpectedGeneration } from "./parameters";
import { parseIdempotencyKey, parsePathId } from "../parameters";
import { EmptyQuery, type ApiCall } from "../dispatcher";

/** Handlers for the routes that start, continue or preview an Operation. */
export class Mutations {
  constructor(
    private readonly context: HostContext,
    private readonly runner: OperationRunner,
  ) {}

  create(call: ApiCall): Promise<HttpResponse> {
    return this.submit(call, () => ({ action: "create", input: call.request.parseJsonBody(Create) }));
  }

  update(call: ApiCall): Promise<HttpResponse> {
    return this.submit(call, () => ({
      action: "update",
      ...parseMutationTarget(call),
      input: call.request.parseJsonBody(Update),
    }));
  }

  delete(call: ApiCall): Promise<HttpResponse> {
    return this.submit(call, () => ({ action: "delete", ...parseMutationTarget(call) }));
  }

  async replenish(call: ApiCall): Promise<HttpResponse> {
    call.request.parseQuery(EmptyQuery);
    const { privateInputs } = call.request.parseJsonBody(Replenishment);
    const record = replenishPrivateInputs(this.context, call.principal, parsePathId(call), privateInputs);
    return createJsonResponse((await this.runner.start(record)).operation);
  }

  preview({ request, principal }: ApiCall): HttpResponse {
    request.parseQuery(EmptyQuery);
    const change = request.parseJsonBody(PreviewRequest);
    authorizeChange(this.context, principal, change);
    try {
      admitChange(this.context, principal, change);
      return createJsonResponse({ valid: true, errors: [] } satisfies Preview);
    } catch (cause) {
      if (!(cause instanceof ApiError)) throw cause;
      return createJsonResponse({
        valid: false,
        errors: [{ code: cause.code, message: cause.message }],
      } satisfies Preview);
    }
  }

  private async submit({ request, principal }: ApiCall, readChange: () => Change): Promise<HttpResponse> {
    request.parseQuery(EmptyQuery);
    const key = parseIdempotencyKey(request);
    const change = readChange();
    if (change.action === "create") await this.context.backends.get(change.input.form)?.prepare?.();
    const { operation } = await this.runner.start(acceptChange(this.context, principal, key, change));
    const Location = `${request.getOrigin()}${API_ROOT}/operations/${operation.id}`;
    if (isTerminal(operation)) return createJsonResponse(operation, 200, { Location });
    return createJsonResponse(operation, 202, { Location, "Retry-After": "1" });
  }
}

function parseMutationTarget(call: ApiCall): { uid: string; expectedGeneration: number } {
  return { uid: parsePathId(call), expectedGeneration: parseExpectedGeneration(call.request) };
}

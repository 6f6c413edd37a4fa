// Binds the handlers to gRPC. Every failure is returned as a diagnostic, because a gRPC error has no message or state.
import type { handleUnaryCall } from "@grpc/grpc-js";
import { setMaxListeners } from "node:events";
import type * as proto from "../../schemas/generated/tfplugin6";
import { DiagnosticError, createInternalErrorDiagnostic, type Diagnostic } from "./diagnostics";
import * as handlers from "./handlers";
import type { Call, Provider } from "./provider";
import { encodeDiagnostic } from "./wire";

export interface Plugin {
  /** Runs once, at the first call, so that a failure reaches the user as a diagnostic. */
  loadProvider: () => Promise<Provider>;
  onCall: (method: string) => void;
}

export interface Service {
  methods: proto.ProviderServer;
  shutDown: () => Promise<void>;
}

/** `onApplyCancelled` runs if the CLI disconnects during an apply, so that no code assumes that it got the response. */
export function createProviderService({ loadProvider, onCall }: Plugin, onApplyCancelled: () => void): Service {
  let providerPromise: Promise<Provider> | undefined;
  let hasFailed = false;
  const stopController = new AbortController();
  setMaxListeners(0, stopController.signal);

  async function runHandler<Request, Response>(
    handler: handlers.Handler<Request, Response>,
    request: Request,
  ): Promise<Partial<Response> & { diagnostics: proto.Diagnostic[] }> {
    onCall(handler.name);
    const diagnostics: proto.Diagnostic[] = [];
    let provider: Provider | undefined;
    const createReporter = (severity: "ERROR" | "WARNING") => (diagnostic: Diagnostic) => {
      const { detail, trace } = diagnostic;
      const text = trace ? `${detail}\n\n${provider?.redact(trace) ?? trace}` : detail;
      hasFailed ||= severity === "ERROR";
      diagnostics.push(encodeDiagnostic(severity, { ...diagnostic, detail: text }));
    };
    const call: Call = {
      signal: stopController.signal,
      error: createReporter("ERROR"),
      warn: createReporter("WARNING"),
    };
    let response: Partial<Response> = {};
    try {
      provider = await (providerPromise ??= loadProvider());
      response = await handler(request, { provider, call });
    } catch (cause) {
      call.error(cause instanceof DiagnosticError ? cause.diagnostic : createInternalErrorDiagnostic(cause));
    }
    return { ...response, diagnostics };
  }

  function toUnaryHandler<Request, Response>(
    handler: handlers.Handler<Request, Response>,
  ): handleUnaryCall<Request, Partial<Response>> {
    return ({ request }, callback) => void runHandler(handler, request).then((response) => callback(null, response));
  }

  const methods: proto.ProviderServer = {
    getProviderSchema: toUnaryHandler(handlers.getProviderSchema),
    getResourceIdentitySchemas: toUnaryHandler(handlers.getResourceIdentitySchemas),
    validateProviderConfig: toUnaryHandler(handlers.validateProviderConfig),
    validateResourceConfig: toUnaryHandler(handlers.validateResourceConfig),
    validateDataResourceConfig: toUnaryHandler(handlers.validateDataResourceConfig),
    validateListResourceConfig: toUnaryHandler(handlers.validateListResourceConfig),
    configureProvider: toUnaryHandler(handlers.configureProvider),
    upgradeResourceState: toUnaryHandler(handlers.upgradeResourceState),
    readResource: toUnaryHandler(handlers.readResource),
    planResourceChange: toUnaryHandler(handlers.planResourceChange),
    importResourceState: toUnaryHandler(handlers.importResourceState),
    moveResourceState: toUnaryHandler(handlers.moveResourceState),
    readDataSource: toUnaryHandler(handlers.readDataSource),

    applyResourceChange(stream, callback) {
      stream.once("cancelled", onApplyCancelled);
      void runHandler(handlers.applyResourceChange, stream.request).then((response) => {
        stream.off("cancelled", onApplyCancelled);
        callback(null, response);
      });
    },

    listResource(stream) {
      const streamListEvents: handlers.Handler<proto.ListResource_Request, void> = async (request, context) => {
        for await (const event of handlers.listResource(request, context)) {
          if (stream.cancelled) return;
          stream.write(event);
        }
      };
      void runHandler(streamListEvents, stream.request).then(({ diagnostics }) => {
        if (diagnostics.length > 0) stream.write({ diagnostic: diagnostics });
        stream.end();
      });
    },

    stopProvider(_, callback) {
      stopController.abort();
      callback(null, {});
    },
  };
  const shutDown = async (): Promise<void> =>
    (await providerPromise)?.shutDown({ completed: !hasFailed && !stopController.signal.aborted });
  return { methods, shutDown };
}

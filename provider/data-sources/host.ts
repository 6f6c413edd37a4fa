// Data sources for the Host's discovery document and its Form support.
import { SettingsError } from "../../src/client/errors";
import type { HostClient } from "../../src/client/host-client";
import { type Call, bool, number, object, string, stringList, type DataSource } from "../../src/plugin-protocol";
import { checkFormUrl } from "../attribute-checks";
import { runWithDiagnostics } from "../diagnostics/from-error";
import type { Session } from "../session/session";

const use = "computed";
const form = string({ use: "required", description: "The Form's exact URL.", check: checkFormUrl });

const hostAttributes = {
  api: string({ use, description: "The protocol in use: `takoform.com/v1` or `forms.takoform.com/v2`." }),
  base_url: string({ use, description: "The root URL of the API." }),
  principal: string({
    use,
    description: "The id of the token's Principal. It is null on Host API v2, and if the provider has no token.",
  }),
  capabilities: object(
    {
      offerings: bool({ use, description: "Every create must select an Offering." }),
      previews: bool({ use, description: "The Host checks a change at plan time. It is false on Takoform v1." }),
      private_inputs: bool({ use, description: "The Host can take private inputs." }),
    },
    { use, description: "The optional features." },
  ),
  limits: object(
    {
      max_request_bytes: number({ use, description: "The largest request body." }),
      max_page_size: number({ use, description: "The most items on one page of a list." }),
      replay_window_seconds: number({ use, description: "How long a request may be replayed." }),
    },
    { use, description: "The Host's limits." },
  ),
};

export function createHostDataSource(session: Session): DataSource<typeof hostAttributes> {
  return {
    schema: { description: "Reads the Host's discovery document.", attributes: hostAttributes },
    async read(_, call) {
      const [{ api, baseUrl, capabilities, limits }, principal] = await runWithDiagnostics(
        { verb: "read", subject: "the Host" },
        () => Promise.all([session.hostClients.host.discovery(call), findPrincipalId(session.hostClients.host, call)]),
      );
      const { offerings, previews, privateInputs } = capabilities;
      return {
        api,
        base_url: baseUrl,
        principal,
        capabilities: { offerings, previews, private_inputs: privateInputs },
        limits: {
          max_request_bytes: limits.maxRequestBytes,
          max_page_size: limits.maxPageSize,
          replay_window_seconds: limits.replayWindowSeconds,
        },
      };
    },
  };
}

/** Discovery is public, so this data source also works without a token. */
async function findPrincipalId(host: HostClient, call: Call): Promise<string | null> {
  try {
    return (await host.getPrincipal(call))?.principal ?? null;
  } catch (error) {
    if (error instanceof SettingsError && error.setting === "token" && !host.connection.hasToken) return null;
    throw error;
  }
}

const supportAttributes = {
  form,
  supported: bool({ use, description: "Whether the Host implements the Form." }),
  operations: stringList({ use, description: "The operations that it implements, in alphabetical order." }),
  private_inputs: bool({ use, description: "Whether it takes private inputs for this Form." }),
  interfaces: stringList({
    use,
    description: "The URLs of the Interfaces that the Form provides. It is null on Host API v2.",
  }),
};

export function createFormSupportDataSource(session: Session): DataSource<typeof supportAttributes> {
  return {
    schema: {
      description: "Reads whether the Host implements a Form. An unsupported Form is not an error.",
      attributes: supportAttributes,
    },
    async read({ form }, call) {
      const {
        supported,
        operations,
        privateInputs,
        interfaces = null,
      } = await runWithDiagnostics({ verb: "read", subject: "the Form's support" }, () =>
        session.hostClients.host.support(form as string, call),
      );
      session.hostClients.secretGuard.assertNoToken("the Form's support", interfaces ?? []);
      return { form, supported, operations: operations.toSorted(), private_inputs: privateInputs, interfaces };
    },
  };
}

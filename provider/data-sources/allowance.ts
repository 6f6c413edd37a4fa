import { hasCode } from "../../src/client/errors";
import { UNKNOWN, string, type DataSource } from "../../src/plugin-protocol";
import { checkIdentifier } from "../attribute-checks";
import { throwDiagnostic } from "../diagnostics";
import { runWithDiagnostics } from "../diagnostics/from-error";
import type { Session } from "../session/session";

const use = "computed";

const attributes = {
  id: string({
    use: "defaulted",
    description: "The Allowance. Defaults to the provider's `allowance_id`.",
    check: checkIdentifier,
  }),
  status: string({ use, description: "`pending`, `active`, `exhausted`, `closing` or `closed`." }),
  asset: string({ use, description: "The currency of every amount, such as `USD`." }),
  method: string({ use, description: "The URL of the payment method." }),
  billing_model: string({ use, description: "`prepaid`, `postpaid` or `authorize_capture`." }),
  max_amount: string({ use, description: "The spending limit, as decimal text." }),
  charged_amount: string({ use, description: "What has been charged, as decimal text." }),
  held_amount: string({ use, description: "What is reserved for running Operations, as decimal text." }),
  available_amount: string({ use, description: "What is left to spend, as decimal text." }),
  billed_amount: string({ use, description: "What has been invoiced, as decimal text." }),
  expires_at: string({ use, description: "When the Allowance expires. It is null if it has no end." }),
  stopped_at: string({ use, description: "When the Allowance stopped paying. It is null while it pays." }),
};

export function createAllowanceDataSource(session: Session): DataSource<typeof attributes> {
  return {
    schema: {
      description:
        "Reads an Allowance, which is a spending limit that pays for Resources. It requires a Takoform v1 Host with Settlement. The provider never opens or funds an Allowance.",
      attributes,
    },
    async read(config, call) {
      const id = config.id ?? session.defaultAllowanceId ?? throwDiagnostic("missing_allowance_id", {}, ["id"]);
      if (id === UNKNOWN) return throwDiagnostic("provider_setting_unknown", { setting: "allowance_id" });
      const { host, secretGuard } = session.hostClients;
      // The read is not cached, because Resources that this apply creates change the amounts.
      const allowance = await runWithDiagnostics({ verb: "read", subject: `the Allowance ${id}` }, async () => {
        await session.assertDefaultSpaceMatchesToken(call);
        return host.getAllowance(id, call).catch((error: unknown) => {
          if (hasCode(error, "not_found")) throwDiagnostic("allowance_not_found", { allowanceId: id }, ["id"]);
          throw error;
        });
      });
      secretGuard.assertNoToken(`the Allowance ${id}`, [allowance.asset, allowance.method]);
      return {
        id,
        status: allowance.status,
        asset: allowance.asset,
        method: allowance.method,
        billing_model: allowance.billingModel,
        max_amount: allowance.maxAmount,
        charged_amount: allowance.chargedAmount,
        held_amount: allowance.heldAmount,
        available_amount: allowance.availableAmount,
        billed_amount: allowance.billedAmount,
        expires_at: allowance.windowExpiresAt,
        stopped_at: allowance.stoppedAt,
      };
    },
  };
}

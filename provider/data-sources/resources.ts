// Data sources that read Resources which this configuration does not manage.
import type { Resource } from "../../src/client/model";
import {
  bool,
  UNKNOWN,
  dynamic,
  fromJson,
  object,
  objectList,
  string,
  type Call,
  type DataSource,
  type Known,
} from "../../src/plugin-protocol";
import { stringifyJson } from "../../src/json";
import { checkSpace, checkIdentifier } from "../attribute-checks";
import { createDiagnostic, throwDiagnostic } from "../diagnostics";
import { runWithDiagnostics } from "../diagnostics/from-error";
import { formatResourceName } from "../diagnostics/resource-name";
import { readResourceById } from "../session/read-by-id";
import type { Session } from "../session/session";
import {
  filterAttributes,
  formFilterAttribute,
  resultAttributes,
  statusAttributes,
  toStatusValues,
} from "../resource-types/attributes";

const recordAttributes = {
  uid: string({ use: "computed", description: "The Host's identifier for the Resource." }),
  form: string({ use: "computed", description: "The Form's URL." }),
  space: string({ use: "computed", description: "The Space." }),
  name: string({ use: "computed", description: "The name." }),
  offering: object(
    {
      id: string({ use: "computed", description: "The Offering." }),
      revision: string({ use: "computed", description: "The revision of its terms." }),
    },
    { use: "computed", description: "The terms that the Resource is billed under, if the Host has Offerings." },
  ),
  allowance_id: string({
    use: "computed",
    description: "The Allowance that pays for the Resource, if any. It is null on Host API v2.",
  }),
  paused: bool({
    use: "computed",
    description: "Whether the Host has paused the Resource because it is unpaid. It is null without Settlement.",
  }),
  exit_deadline: string({
    use: "computed",
    description:
      "When the Host may delete the Resource because it is unpaid. It is null while it is paid for, and on Host API v2.",
  }),
  ...statusAttributes,
};

const attributes = {
  ...recordAttributes,
  uid: string({
    use: "defaulted",
    description: "The Resource's UID, in place of `space` and `name`.",
    check: checkIdentifier,
  }),
  space: string({
    use: "defaulted",
    description: "The Space in which to look for `name`. Defaults to the provider's, or else to the token's Principal.",
    check: checkSpace,
  }),
  name: string({ use: "defaulted", description: "The Resource's name.", check: checkIdentifier }),
  spec: dynamic({
    use: "computed",
    description:
      "The desired state that the Host last accepted. On Takoform v1, after a failed update, it is the confirmed spec.",
  }),
  ...resultAttributes,
};

const listAttributes = {
  ...filterAttributes,
  space: { ...filterAttributes.space, use: "defaulted" as const },
  form: formFilterAttribute,
  // A list whose elements have different types crashes Terraform and OpenTofu, so the documents are JSON strings.
  resources: objectList(
    {
      ...recordAttributes,
      spec_json: string({ use: "computed", description: "The spec, as JSON text." }),
      observed_json: string({ use: "computed", description: "What the Host last observed, as JSON text." }),
      output_json: string({ use: "computed", description: "The outputs, as JSON text." }),
    },
    { use: "computed", description: "The Resources from every page, in order of UID." },
  ),
};

function toRecordAttributes(resource: Resource): Known<typeof recordAttributes> {
  const { uid, form, space, name, offering = null, settlement } = resource;
  const { allowanceId = null, paused = null, exitDeadline = null } = settlement ?? {};
  return {
    uid,
    form,
    space,
    name,
    offering,
    allowance_id: allowanceId,
    paused,
    exit_deadline: exitDeadline,
    ...toStatusValues(resource),
  };
}

function sanitizeResource({ hostClients }: Session, resource: Resource, call: Call): Resource {
  const { spec, observed, output } = resource;
  return {
    ...resource,
    ...hostClients.secretGuard.filterAndWarn(formatResourceName(resource), { spec, observed, output }, call),
  };
}

/** Rereads a `pending` Resource, because a stale list can show a finished Operation as pending with an empty output. */
async function refreshPendingResource(
  { hostClients }: Session,
  listedResource: Resource,
  call: Call,
): Promise<Resource> {
  if (listedResource.phase !== "pending") return listedResource;
  return hostClients.host.resource(listedResource.uid, call);
}

export function createResourceDataSource(session: Session): DataSource<typeof attributes> {
  return {
    schema: { description: "Reads one Resource of any Form, by UID or by name.", attributes },
    validate({ uid, space, name }, call) {
      if (
        uid === UNKNOWN ||
        name === UNKNOWN ||
        (uid === null ? name !== null : name === null && typeof space !== "string")
      )
        return;
      call.error(createDiagnostic("invalid_resource_selector", {}));
    },
    async read({ uid, name, ...config }, call) {
      const space = uid ? undefined : await session.resolveKnownSpace(config.space, call);
      const subject = uid ?? `${space}/${name}`;
      const remoteResource = await runWithDiagnostics({ verb: "read", subject }, () =>
        readResourceById(session, { space, identifier: uid ?? (name as string) }, call),
      );
      if (!remoteResource) throwDiagnostic("resource_name_not_found", { resource: subject }, ["name"]);
      const resource = sanitizeResource(session, remoteResource, call);
      return {
        ...toRecordAttributes(resource),
        spec: fromJson(resource.spec),
        observed: fromJson(resource.observed),
        output: fromJson(resource.output),
      };
    },
  };
}

export function createResourcesDataSource(session: Session): DataSource<typeof listAttributes> {
  return {
    schema: { description: "Lists the Resources in one Space.", attributes: listAttributes },
    async read({ name, form, ...config }, call) {
      const space = await session.resolveKnownSpace(config.space, call);
      const sanitizedResources: Resource[] = [];
      await runWithDiagnostics({ verb: "list", subject: `the Space ${space}` }, async () => {
        for await (const listedResource of session.hostClients.host.resources(
          { space, name: name ?? undefined, form: form ?? undefined },
          call,
        )) {
          sanitizedResources.push(
            sanitizeResource(session, await refreshPendingResource(session, listedResource, call), call),
          );
        }
      });
      const resources = sanitizedResources
        .sort((left, right) => (left.uid < right.uid ? -1 : 1))
        .map((resource) => ({
          ...toRecordAttributes(resource),
          spec_json: stringifyJson(resource.spec),
          observed_json: stringifyJson(resource.observed),
          output_json: stringifyJson(resource.output),
        }));
      return { space, name, form, resources };
    },
  };
}

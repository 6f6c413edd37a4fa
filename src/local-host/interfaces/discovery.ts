import { INTERFACE_APIS } from "../../../schemas/interface-api";

export type InterfaceApi = (typeof INTERFACE_APIS)[number];
export type InterfaceApiName = "v1alpha2" | "v1alpha1";

export function selectInterfaceApis(names: readonly InterfaceApiName[] | undefined): InterfaceApi[] {
  return INTERFACE_APIS.filter(({ version }) => names?.some((name) => version.endsWith(`/${name}`)) ?? true);
}

export function buildInterfaceDiscovery({ version, root }: InterfaceApi, origin: string): object {
  return {
    api_versions: [version],
    // Clients reject a discovery document without the first four features, although only Interface routes are served.
    features: {
      service_forms: true,
      exact_form_ref: true,
      optimistic_concurrency: true,
      idempotent_lifecycle: true,
      interface_declarations: true,
    },
    endpoints: { api: origin + root, interfaces: `${origin}${root}/interfaces` },
  };
}

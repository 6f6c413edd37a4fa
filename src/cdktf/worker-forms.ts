// Generates the module from which the Worker construct reads its bindable kinds and Form versions. Both are derived
// from the `x-reference` keywords of the WorkerVersion and WorkerDeployment definitions.
import { resolveSchema, type FormCatalog, type FormDefinition, type FormType } from "../forms";
import { mapValues } from "../json";

interface BindableForm {
  kind: string;
  /** The WorkerVersion attribute that lists the bindings of this kind. */
  attribute: string;
  defaultVersion: string;
}

interface ReleaseForms {
  /** A WorkerVersion Form version. */
  version: string;
  /** The oldest WorkerDeployment Form version that can refer to it. */
  deployment: string;
  /** The Form versions that it can bind, keyed by resource type. */
  bindableVersions: Record<string, string[]>;
}

export interface WorkerForms {
  /** Keyed by resource type. */
  bindableForms: Record<string, BindableForm>;
  /** Sorted by version, in ascending order. */
  releaseForms: ReleaseForms[];
}

export function deriveWorkerForms(catalog: FormCatalog): WorkerForms {
  const getFormType = (typeName: string): FormType => catalog.types.get(typeName) as FormType;
  const listTargets = (urls: string[]): FormDefinition[] => urls.flatMap((url) => catalog.findByUrl(url) ?? []);
  const workerForms: WorkerForms = { bindableForms: {}, releaseForms: [] };

  for (const workerVersion of getFormType("takoform_worker_version").versions) {
    const deployment = getFormType("takoform_worker_deployment").versions.find((definition) =>
      getListReferences(definition, "workerVersion").versions?.includes(workerVersion.url),
    );
    if (!deployment) continue;
    const bindableVersions: Record<string, string[]> = {};
    for (const [attribute, urls] of Object.entries(getListReferences(workerVersion, "resource"))) {
      for (const { typeName, kind, version } of listTargets(urls)) {
        workerForms.bindableForms[typeName] = {
          kind,
          attribute,
          defaultVersion: getFormType(typeName).current.version,
        };
        (bindableVersions[typeName] ??= []).push(version);
      }
    }
    workerForms.releaseForms.push({ version: workerVersion.version, deployment: deployment.version, bindableVersions });
  }
  return workerForms;
}

/** For each property of the spec, returns the Form URLs that the property `referenceName` of its items refers to. */
function getListReferences({ spec }: FormDefinition, referenceName: string): Record<string, string[]> {
  return mapValues(spec.properties ?? {}, (property) => {
    const { items } = resolveSchema(spec, property);
    const reference = items && resolveSchema(spec, items).properties?.[referenceName];
    return (reference && resolveSchema(spec, reference)["x-reference"]) || [];
  });
}

export function formatWorkerFormsModule({ bindableForms, releaseForms }: WorkerForms): string {
  return `// Generated from the built-in Form definitions by src/cdktf/worker-forms.ts. Do not edit.
export const BINDABLE_FORMS = ${JSON.stringify(bindableForms, null, 2)} as const;

export const RELEASE_FORMS: { version: string; deployment: string; bindableVersions: Record<string, string[]> }[] = ${JSON.stringify(releaseForms, null, 2)};
`;
}

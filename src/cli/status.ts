// Formats the kind, readiness and phase of a Resource as table cells.
import type { Resource } from "../client/model";
import type { FormCatalog } from "../forms";
import { isReady } from "../forms/readiness";
import type { Cell } from "./terminal";

export function getKindName(catalog: FormCatalog, { form }: Pick<Resource, "form">): string {
  return catalog.findByUrl(form)?.kind ?? form;
}

export function toReadinessCell(catalog: FormCatalog, resource: Resource): Cell {
  const ready = isReady(catalog.findByUrl(resource.form), resource);
  return ready ? { text: "yes", style: "green" } : { text: "no", style: "yellow" };
}

export function toPhaseCell({ phase }: Resource): Cell {
  return phase === "idle" ? phase : { text: phase, style: phase === "error" ? "red" : "yellow" };
}

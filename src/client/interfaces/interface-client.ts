// Reads Interfaces from any `DeclarationSource`: resolves the Space, selects, polls and removes secrets.
import { INTERFACE_NAME, isExactUrl } from "../../../schemas/grammar";
import type { Declaration, DeclarationIdentity } from "../../../schemas/interface-api";
import type { FormCatalog } from "../../forms";
import type { JsonObject } from "../../json";
import { raceWithSignal } from "../../http/clock";
import type { Connection } from "../connection";
import { removeSecrets } from "../../secrets/secret-filter";
import type { HostClient } from "../host-client";
import { getPollDelay, createCachedLoader, type RequestOptions } from "../retry";
import { InterfaceError, isTransientError } from "./error";
import { selectSource } from "./select-source";
import { describeInterface, matchesInterface, type InterfaceSelector } from "./selector";
import type { DeclarationOrigin, DeclarationResult, DeclarationSource } from "./source";

/**
 * The data that a client exposes for an Interface. It excludes the id, generation and state of the Host's record.
 * If the Interface has a URL, that is its `name`, and `version` is empty unless the URL ends in a version.
 */
export interface Projection<Values = JsonObject> extends DeclarationIdentity {
  space: string;
  document: JsonObject;
  values: Values;
  resourceUri: string | undefined;
  formKind: string | undefined;
  /** Whether the declaration came from the Host (its Interface routes or its Form list) or from the Form definition. */
  origin: DeclarationOrigin;
  /** JSON Pointers to the members of `document` and `values` that were removed because they contained the token. */
  omitted: string[];
}

/** `space` defaults to the connection's default Space. */
export type Selector = Omit<InterfaceSelector, "space"> & { space?: string | undefined };

export interface ReadOptions extends RequestOptions {
  /** How long to wait for the declaration to appear. */
  waitMs?: number;
}

export interface ListOptions extends RequestOptions {
  /** Called for each declaration that is skipped because it is invalid or cannot be resolved. */
  onSkipped?: (identity: DeclarationIdentity | undefined, error: InterfaceError) => void;
}

const MAX_CANDIDATES = 50;
/** The first entry whose `member` differs between the candidates describes an ambiguity. Otherwise Resources differ. */
const AMBIGUITIES = [
  { member: "version", code: "ambiguous_version", subject: "versions" },
  { member: "name", code: "ambiguous_url", subject: "Interfaces" },
] as const;

export class InterfaceClient {
  readonly connection: Connection;
  readonly #loadSource: () => Promise<DeclarationSource>;

  constructor(
    host: HostClient,
    catalog: () => Promise<FormCatalog>,
    private readonly defaultSpace: string | undefined,
  ) {
    this.connection = host.connection;
    this.#loadSource = createCachedLoader(host.connection.clock, () => selectSource(host, catalog));
  }

  /** Returns the single declaration that matches the selector. The `Values` type is not checked at runtime. */
  async read<Values = JsonObject>(
    partialSelector: Selector,
    { waitMs = 0, ...options }: ReadOptions = {},
  ): Promise<Projection<Values>> {
    const selector = { ...partialSelector, space: this.#resolveSpace(partialSelector) };
    assertValidName(selector.name ?? "");
    const source = await this.#getSource(selector.name, options);
    const { clock } = this.connection;
    for (const startedAt = clock.now(); ;) {
      try {
        const declaration = getSingleDeclaration(selector, await source.find(selector, options));
        return this.#toProjection(declaration, selector.space, source) as Projection<Values>;
      } catch (error) {
        const elapsedMs = clock.now() - startedAt;
        if (!(isTransientError(error) && elapsedMs < waitMs)) throw error;
        await clock.sleep(Math.min(getPollDelay(elapsedMs), waitMs - elapsedMs), options.signal);
      }
    }
  }

  /** Lists the declarations that match `filter`, sorted by name, version and Resource. */
  async list(
    filter: Partial<Pick<Selector, "space" | "name">> = {},
    { onSkipped, ...options }: ListOptions = {},
  ): Promise<Projection[]> {
    if (typeof filter !== "object")
      throw new InterfaceError("invalid_selector", "list takes an object, such as { space }.");
    const space = this.#resolveSpace(filter);
    if (filter.name?.includes("://")) assertValidName(filter.name);
    const source = await this.#getSource(filter.name, options);
    const projections = (await source.list(space, filter.name, options)).flatMap(({ identity, declaration, error }) => {
      if (identity && !matchesInterface({ name: filter.name }, identity)) return [];
      if (declaration) return this.#toProjection(declaration, space, source);
      onSkipped?.(identity, error);
      return [];
    });
    return projections.sort((left, right) => (describeInterface(left) < describeInterface(right) ? -1 : 1));
  }

  async #getSource(name: string | undefined, { signal }: RequestOptions): Promise<DeclarationSource> {
    const source = await raceWithSignal(this.#loadSource(), signal);
    if (source.hasInterfaceUrls || !isExactUrl(name ?? "")) return source;
    throw new InterfaceError(
      "url_unsupported",
      `${name} is an Interface URL, but ${this.connection.origin} is not read through Takoform v1.`,
    );
  }

  #resolveSpace({ space = this.defaultSpace }: Pick<Selector, "space">): string {
    if (space) return space;
    throw new InterfaceError(
      "no_space",
      "No request was sent, because no Space is set. Pass space, or set TAKOFORM_SPACE.",
    );
  }

  #toProjection(declaration: Declaration, space: string, source: DeclarationSource): Projection {
    const { name, version, resource, document, values, resourceUri, form } = declaration;
    const { tokens } = this.connection;
    if (resourceUri && tokens.matches(resourceUri)) {
      const reason = `The resourceUri of ${describeInterface(declaration)} contains the token, so the declaration was discarded. Rotate the token.`;
      throw new InterfaceError("invalid_declaration", reason);
    }
    const { documents, omitted } = removeSecrets({ document, values }, tokens);
    const origin = source.getOrigin(name);
    return { name, version, resource, space, ...documents, resourceUri, formKind: form?.formRef.kind, origin, omitted };
  }
}

function assertValidName(name: string): void {
  if (INTERFACE_NAME.test(name) || isExactUrl(name)) return;
  throw new InterfaceError(
    "invalid_selector",
    'name must be an Interface name such as "http.request", or an exact https:// URL without query or fragment. Pass the version separately, as version.',
  );
}

/** Invalid declarations count as matches. Otherwise a partial selector would silently select another Resource. */
function getSingleDeclaration(selector: InterfaceSelector, entries: DeclarationResult[]): Declaration {
  const [first, second] = entries;
  const { space } = selector;
  if (!first)
    throw new InterfaceError(
      "not_found",
      `The Host has no ${describeInterface(selector)} that this token can read in the Space ${space}.`,
    );
  if (!second) {
    if (first.error) throw first.error;
    return first.declaration;
  }
  const candidates = entries.flatMap(({ identity }) => identity ?? []);
  const { code, subject } =
    AMBIGUITIES.find(({ member }) => new Set(candidates.map((identity) => identity[member])).size > 1) ??
    ({
      code: "ambiguous_resource",
      subject: "Resources",
    } as const);
  const lines = candidates.map((identity) => `  ${describeInterface(identity)}`).sort();
  const overflowLines = lines.length > MAX_CANDIDATES ? [`  and ${lines.length - MAX_CANDIDATES} more`] : [];
  throw new InterfaceError(
    code,
    [`Several ${subject} match in the Space ${space}:\n`, ...lines.slice(0, MAX_CANDIDATES), ...overflowLines].join(
      "\n",
    ),
    candidates,
  );
}

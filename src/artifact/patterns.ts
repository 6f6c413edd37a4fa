import picomatch from "picomatch";
import { throwArtifactError, type ArtifactArgument } from "./error";

/** A glob that, as in `.gitignore`, matches at any depth unless it has a slash, and matches a directory's contents. */
export class GlobPattern {
  /** The pattern as a relative path, without a leading "./" or "/" or a trailing "/". */
  readonly path: string;
  readonly #base: string;
  readonly #matchesGlob: (path: string) => boolean;
  readonly #matchesExplicitDots: (path: string) => boolean;

  constructor(
    readonly text: string,
    argument: ArtifactArgument,
  ) {
    const trimmed = text.trim().normalize().replace(/\/$/, "");
    this.path = trimmed.replace(/^\.?\//, "");
    if (/^$|^!(?!\()|(^|\/)\.\.(\/|$)|\\\w/.test(this.path))
      throwArtifactError(argument, "invalid_file_pattern", { pattern: JSON.stringify(text), argument });
    const glob = trimmed.includes("/") ? this.path : `**/${this.path}`;
    this.#base = picomatch.scan(glob).base;
    this.#matchesGlob = picomatch([glob, `${glob}/**`], { dot: true });
    this.#matchesExplicitDots = picomatch([glob, `${glob}/**`]);
  }

  matches(path: string): boolean {
    return path === this.path || this.#matchesGlob(path);
  }

  /** Like `matches`, except that a wildcard does not match the leading dot of a path segment. */
  matchesExplicitly(path: string): boolean {
    return this.#matchesExplicitDots(path);
  }

  /** Returns whether the pattern can match a path under `directory`, which must end in "/". */
  canMatchInDirectory(directory: string): boolean {
    return this.#base === "" || this.startsWithDirectory(directory) || directory.startsWith(`${this.#base}/`);
  }

  startsWithDirectory(directory: string): boolean {
    return `${this.path}/`.startsWith(directory);
  }
}

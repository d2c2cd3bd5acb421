import type { DirectoryOptions } from '@mcp-resources/files';
import type { Auth, Awaitable, CacheHint } from '@mcp-resources/server';
import { checkOptions } from '@mcp-resources/server/transport';

/** The options of `skills`. */
export interface SkillsOptions
  extends Pick<DirectoryOptions, 'exclude' | 'reveal' | 'gitignore' | 'poll'> {
  /**
   * Gates each skill for each caller. Unless it gives `true`, the skill does not exist for that
   * caller, and nor does any skill inside it.
   */
  readonly allow?: (request: {
    readonly auth: Auth | undefined;
    /** The name of the skill's folder, as `refunds`. */
    readonly name: string;
    /** The name with its prefix, as `acme/billing/refunds`. */
    readonly path: string;
    /** The fields at the top of its `SKILL.md`, also where they break the format's rules. */
    readonly frontmatter: Readonly<Record<string, unknown>>;
  }) => Awaitable<boolean>;
  /** How manifests, folders and files may be cached. Default: not at all. */
  readonly cache?: CacheHint;
}

export function checkSkillsOptions(options: SkillsOptions): void {
  checkOptions(options, ['allow', 'cache', 'exclude', 'reveal', 'gitignore', 'poll']);
  const { allow, cache } = options;
  if (allow !== undefined && typeof allow !== 'function') {
    throw new TypeError('allow must be a function');
  }
  if (allow && cache?.scope === 'public') {
    throw new TypeError(
      "With allow, cache.scope cannot be 'public': a shared cache would give one caller's skills to another",
    );
  }
}

import type { Auth } from '@mcp-resources/server';
import type { Frontmatter } from './frontmatter.ts';
import type { SkillsOptions } from './options.ts';
import { nameOf } from './paths.ts';
import type { Place } from './place.ts';
import type { Problems } from './problems.ts';

/** A skill that a caller must be allowed, to see some file. With no frontmatter, nobody is. */
export interface Guard {
  readonly path: string;
  readonly frontmatter?: Frontmatter | undefined;
}

export type AccessFor = (auth: Auth | undefined) => Access;

/** The skills around a place, from the outside in, and those around each link's target. */
export async function guardsOf(place: Place): Promise<Guard[]> {
  const { parent, path } = place;
  const guards = parent ? await guardsOf(parent) : [];
  if (place.isLink) {
    const target = await place.target();
    guards.push(...(target ? await guardsOf(target) : [{ path }]));
  }
  if (await place.skillFile()) guards.push({ path, frontmatter: await place.frontmatter() });
  return guards;
}

/** What the `allow` option grants one caller. It asks once about each skill. */
export class Access {
  readonly #allow: NonNullable<SkillsOptions['allow']>;
  readonly #auth: Auth | undefined;
  readonly #problems: Problems;
  /** By frontmatter too, since a skill may be judged both as it is and as it was. */
  readonly #verdicts = new Map<string, { frontmatter: Frontmatter; isAllowed: boolean }>();

  constructor(
    allow: NonNullable<SkillsOptions['allow']>,
    auth: Auth | undefined,
    problems: Problems,
  ) {
    this.#allow = allow;
    this.#auth = auth;
    this.#problems = problems;
  }

  async passes(guards: readonly Guard[]): Promise<boolean> {
    for (const { path, frontmatter } of guards) {
      if (!frontmatter) return false;
      if (this.#verdicts.get(path)?.frontmatter !== frontmatter) {
        this.#verdicts.set(path, { frontmatter, isAllowed: await this.#ask(path, frontmatter) });
      }
      if (!this.#verdicts.get(path)?.isAllowed) return false;
    }
    return true;
  }

  async #ask(path: string, frontmatter: Frontmatter): Promise<boolean> {
    const allow = this.#allow;
    try {
      return (await allow({ auth: this.#auth, name: nameOf(path), path, frontmatter })) === true;
    } catch (error) {
      this.#problems.report(error);
      return false;
    }
  }
}

import { join } from 'node:path';
import { type IgnoreRules, isIgnored } from './gitignore.ts';
import { readRepository, rulesFrom } from './repository.ts';
import type { Warnings } from './warnings.ts';

const RULES_KEPT_MS = 1000;

/** Says once that a served file is one that Git ignores, by a rule which the default does not read. */
export class GitWarning {
  readonly #root: string;
  readonly #warnings: Warnings;
  #rules: IgnoreRules | undefined;
  #readAt = 0;
  #isGiven = false;

  constructor(root: string, warnings: Warnings) {
    this.#root = root;
    this.#warnings = warnings;
  }

  /** Cheap enough for every read. A `.gitignore` inside the root may still overrule it. */
  suspects(path: string): boolean {
    if (this.#isGiven) return false;
    if (Date.now() - this.#readAt > RULES_KEPT_MS) {
      this.#readAt = Date.now();
      this.#rules = rulesFrom(readRepository(this.#root));
    }
    return !this.#rules || isIgnored(this.#rules, path, false);
  }

  give(path: string): void {
    this.#isGiven = true;
    this.#warnings.add(
      `Git ignores ${JSON.stringify(join(this.#root, path))}, but it is served, as only the .gitignore files inside the folder are read. To hide such files, set gitignore: 'repository' (in the command, --gitignore repository).`,
    );
  }
}

import { unquote } from '../names.ts';
import type { Settings } from '../options.ts';
import { type Hiding, hiding } from './hiding.ts';
import type { Input } from './inputs.ts';
import { isNamed, qualifiedName, type RawRelation } from './table.ts';

/** Applies `hideColumns`, to the columns that it names and to what is made from them. */
export class Secrecy {
  readonly #hidings: readonly Hiding[];
  readonly #trusted: readonly string[];
  readonly #warn: (warning: string) => void;

  constructor(settings: Settings, warn: (warning: string) => void) {
    this.#hidings = settings.hideColumns.map(hiding);
    this.#trusted = settings.trustViews.map(unquote);
    this.#warn = warn;
  }

  get hidesAny(): boolean {
    return this.#hidings.length > 0;
  }

  /** Whether an entry names this column, in the relation itself or in one of its origins. */
  names({ lineage }: RawRelation, column: string): boolean {
    return this.#hidings.some((hides) => hides(lineage, column));
  }

  /** The columns that may be seen. A view that could show a hidden one in any form has none. */
  shownOf(relation: RawRelation): readonly string[] {
    const { columns, inputs } = relation;
    const secrets = inputs.filter((input) => this.#mayBeHidden(input));
    const shown = columns.filter(
      (column) => !this.names(relation, column) && !secrets.some(({ into }) => into === column),
    );
    const [cause] = secrets
      .filter(({ into }) => into === null)
      .map(describe)
      .sort();
    if (!cause || this.#trusted.some((name) => isNamed(relation, name))) return shown;
    this.#warn(
      `The view ${qualifiedName(relation)} is left out, because it ${cause}. To serve it, name it in trustViews (in the command, --trust-view), and hide any of its columns that would give a hidden one away.`,
    );
    return [];
  }

  #mayBeHidden({ schema, name, column }: Input): boolean {
    return this.#hidings.some((hides) => column === null || hides([[schema, name, null]], column));
  }
}

function describe({ schema, name, column }: Input): string {
  return column === null
    ? `calls ${schema}.${name}(), which could read a hidden column`
    : `reads the hidden column ${schema}.${name}.${column}`;
}

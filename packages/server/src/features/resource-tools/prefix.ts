import type { ResourceEntry } from '../resources/entry.ts';
import { decodeEscapes } from '../resources/uri-key.ts';
import { addressOf, isTemplate, type Listed } from './nested-list.ts';

/** A template that ends in one variable, and perhaps a query. */
const ENDS_IN_VARIABLE = /^[^{]*\{\+?([^{},*:#./;?&]+)\}(?:\{\?[^{}]*\})?$/;

/** A URI however it was typed: without escapes, and with its accents composed. */
export function plain(uri: string): string {
  return decodeEscapes(uri).normalize();
}

/** A template's text before its first variable. */
export function headOf(template: string): string {
  return template.split('{', 1)[0] as string;
}

/** The start of the URIs that a model asks for. */
export class Prefix {
  readonly #given: string;
  readonly #plain: string;

  constructor(given = '') {
    this.#given = given;
    this.#plain = plain(given);
  }

  covers(uri: string): boolean {
    return this.#plain === '' || plain(uri).startsWith(this.#plain);
  }

  /** Whether a template can make a URI that it covers. */
  meets(template: string): boolean {
    const head = headOf(template);
    return this.covers(head) || this.#plain.startsWith(plain(head));
  }

  shows(item: Listed): boolean {
    return isTemplate(item) ? this.meets(addressOf(item)) : this.covers(addressOf(item));
  }

  /** How the value of an entry's variable must start, where its template makes that plain. */
  startsWith({ key }: ResourceEntry): Record<string, string> {
    const [, name] = ENDS_IN_VARIABLE.exec(key) ?? [];
    const head = plain(headOf(key));
    const path = plain(key.includes('{?') ? (this.#given.split('?', 1)[0] as string) : this.#given);
    return name && path.startsWith(head) ? { [name]: path.slice(head.length) } : {};
  }
}

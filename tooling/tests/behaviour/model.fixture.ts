import { MODERN } from './schemas.fixture.ts';

/** In order of specificity: the first that is registered and fits a URI owns it. */
export const TEMPLATES = {
  'live://a': (uri: string) => uri === 'live://a',
  'live://{id}': (uri: string) => uri.startsWith('live://'),
  'team://{id}': (uri: string) => uri.startsWith('team://'),
};

export const URIS = ['live://a', 'live://b', 'team://a', 'team://b'];

export const SPELLINGS = [
  (uri: string) => uri,
  (uri: string) => uri.slice(0, 4).toUpperCase() + uri.slice(4),
  (uri: string) => `${uri.slice(0, -1)}%${uri.charCodeAt(uri.length - 1).toString(16)}`,
];

export const CLIENTS = [MODERN, '2025-11-25', MODERN, '2024-11-05'];

/** What the server should do, as one flat list of subscriptions. */
export class Model {
  readonly registered = new Set(Object.keys(TEMPLATES));
  /** The clients that may see `team://`. */
  readonly members = new Set([0, 1, 2]);
  readonly stalled = new Set<number>();
  /** `stream` is the id of a listen request. `owed` marks one that has changed unannounced. */
  subscriptions: { client: number; stream?: number; uri: string; spelt: string; owed?: boolean }[] =
    [];

  ownerOf(uri: string): string | undefined {
    return Object.keys(TEMPLATES).find(
      (template) => this.registered.has(template) && TEMPLATES[template](uri),
    );
  }

  maySee(client: number, uri: string): boolean {
    return !uri.startsWith('team://') || this.members.has(client);
  }

  subscribe(client: number, stream: number | undefined, uri: string, spelt: string): boolean {
    if (!this.ownerOf(uri) || !this.maySee(client, uri)) return false;
    const isKnown = this.subscriptions.some(
      (each) => each.client === client && each.stream === stream && each.uri === uri,
    );
    if (!isKnown) this.subscriptions.push({ client, stream, uri, spelt });
    return true;
  }

  drop(isGone: (subscription: Model['subscriptions'][number]) => boolean): void {
    this.subscriptions = this.subscriptions.filter((each) => !isGone(each));
  }

  change(isChanged: (uri: string) => boolean): void {
    for (const each of this.subscriptions) if (isChanged(each.uri)) each.owed = true;
  }

  toggle(template: string): void {
    const before = new Map(URIS.map((uri) => [uri, this.ownerOf(uri)]));
    if (!this.registered.delete(template)) this.registered.add(template);
    this.change((uri) => this.ownerOf(uri) !== before.get(uri));
  }

  /** The updates that are due now, as `client stream URI`. */
  deliver(): string[] {
    const due = this.subscriptions.filter(({ client, owed }) => owed && !this.stalled.has(client));
    for (const each of due) each.owed = false;
    return due
      .filter(({ client, uri }) => this.maySee(client, uri))
      .map(({ client, stream, spelt }) => `${client} ${stream} ${spelt}`);
  }

  /** The watches that should run, as `template URI`. */
  get watches(): string[] {
    const uris = new Set(this.subscriptions.map(({ uri }) => uri));
    return [...uris].filter((uri) => this.ownerOf(uri)).map((uri) => `${this.ownerOf(uri)} ${uri}`);
  }
}

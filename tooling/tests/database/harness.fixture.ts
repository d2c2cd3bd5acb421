import { type Module, ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import { onTestFinished } from 'vitest';
import { eventually } from '../behaviour/waiting.fixture.ts';

/** What the shared suite needs of a database, which is empty at the start of each test. */
export interface Db {
  dialect: 'PostgreSQL' | 'SQLite';
  open(options: object): Promise<Module>;
  /** Runs statements as the owner, and gives the rows of the last. */
  run(sql: string): Promise<Record<string, unknown>[]>;
  /** The rows of one query, as arrays. */
  direct(sql: string): Promise<unknown[][]>;
  /** Whether there is time for many cases. */
  isThorough?: boolean;
}

/** For `from`: the whole numbers up to `last`, in the column `n`. */
export const upTo = (last: number) =>
  `(with recursive s(n) as (select 1 union all select n + 1 from s where n < ${last}) select n from s) s`;

export const ROW = 'db://tables/{table}/rows/{key*}{?select}';
export const ROWS = 'db://tables/{table}/rows{?select,order,limit,filters*}';

export async function serve(db: Db, options = {}, serverOptions = {}) {
  const reported: string[] = [];
  const server = new ResourceServer({
    name: 'db',
    version: '1.0.0',
    onError: (error) => reported.push(error.message),
    resourceTools: {},
    ...serverOptions,
  }).mount(await db.open(options));
  onTestFinished(() => server.close());
  const as = (subject?: string) => clientOf(server, subject);
  return { server, reported, as, ...as() };
}

function clientOf(server, subject?: string) {
  const caller = subject ? { auth: { subject, scopes: [] } } : {};
  const { request } = connectInMemory(server, caller);
  const uriOf = (path: string) => (path.includes('://') ? path : `db://tables${path}`);
  const text = async (path: string) =>
    (await request('resources/read', { uri: uriOf(path) })).contents[0].text;
  const read = async (path: string) => JSON.parse(await text(path));

  return {
    request,
    text,
    read,
    ids: async (path: string) => (await read(path)).rows.map(({ id }) => id),
    failure: (path: string) =>
      text(path).then(
        (answer) => ({ answer }),
        ({ code, message }) => ({ code, message }),
      ),

    /** The query tool's answer, or `{ error }`. */
    async query(sql: string) {
      const call = { name: 'query_db', arguments: { sql } };
      const { content, isError } = await request('tools/call', call);
      return isError ? { error: content[0].text } : JSON.parse(content[0].text);
    },

    async search(query: string) {
      const call = { name: 'search_resources', arguments: { query } };
      return (await request('tools/call', call)).content.map(({ text }) => text).join('\n');
    },

    async pages(path: string, between = async (_page) => {}) {
      const pages = [await read(path)];
      while (pages.at(-1).next) {
        await between(pages.at(-1));
        pages.push(await read(pages.at(-1).next));
      }
      return pages;
    },

    async complete(uri: string, name: string, value: string, filled = {}) {
      const params = { ref: { type: 'ref/resource', uri }, argument: { name, value } };
      const answer = await request('completion/complete', {
        ...params,
        context: { arguments: filled },
      });
      return answer.completion.values;
    },

    /** `accepted` and `heard` hold paths. */
    async listen(...paths: string[]) {
      const connection = connectInMemory(server, caller);
      const short = (uri: string) => uri.slice('db://tables'.length);
      const heard: string[] = [];
      let accepted: string[];
      connection.onmessage = ({ method, params }) => {
        if (method === 'notifications/resources/updated') heard.push(short(params.uri));
        else accepted = (params.notifications.resourceSubscriptions ?? []).map(short);
      };
      const notifications = { resourceSubscriptions: paths.map(uriOf) };
      connection.request('subscriptions/listen', { notifications }).catch(() => {});
      await eventually(() => accepted.length);
      return { accepted, heard, close: connection.close };
    },
  };
}

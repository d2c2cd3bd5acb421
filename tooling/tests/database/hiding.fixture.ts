import { ResourceServer } from '@mcp-resources/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { type Db, ROW, ROWS, serve } from './harness.fixture.ts';

const SECRETS = `
  create table vault (id integer primary key);
  create table users (id integer primary key, "Secret" text unique, vault_id int references vault) ;
  create table tokens (secret text primary key references users ("Secret"), n int);
  create table logins (id integer primary key, who text references users ("Secret"));
  create table blank (secret text);
  insert into users (id, "Secret") values (1, 'hunter1'), (2, 'hunter2');
  insert into tokens values ('hunter2', 1), ('hunter1', 2)`;
const HIDING = { tables: ['users', 'tokens', 'logins', 'blank'], hideColumns: ['*.secret'] };

const ACCOUNTS = `
  create table users (id integer primary key, name text, password_hash text, "passwordHash" text,
    api_token text, totp_secret text, token_count integer, has_password boolean);
  insert into users values (1, 'ana', 'hunter1', 'hunter2', 'hunter3', 'hunter4', 7, null);
  create table sessions (token text primary key, who integer);
  create table vault (secret text);
  create view names as select id, upper(name) as name from users;
  create view leaky as select id, api_token as label from users`;

export function hidingSuite(db: Db) {
  describe('what is hidden', () => {
    test('is in no answer, cursor, suggestion or hit', async () => {
      await db.run(SECRETS);
      const { read, pages, complete, search, request } = await serve(db, HIDING);
      const tokens = await pages('/tokens/rows?limit=1');
      const answers = [
        ...['', '/users', '/tokens', '/logins', '/users/rows/1', '/users/rows?select=*'].map(read),
        tokens,
        atob(tokens[0].next.split('after=')[1]),
        complete(ROWS, 'select', '', { table: 'users' }),
        complete(ROWS, 'table', ''),
        complete(ROW, 'key', '', { table: 'tokens' }),
        request('resources/list'),
        search('e'),
      ];
      expect(JSON.stringify(await Promise.all(answers))).not.toMatch(
        /secret|hunter|vault\b|blank/i,
      );
      expect(await read('/tokens')).toMatchObject({ primaryKey: [] });
      expect(tokens.flatMap(({ rows }) => rows)).toEqual([{ n: 1 }, { n: 2 }]);
    });

    test.each([
      ['/users/rows?*=hunter1', 'Secret'],
      ['/users/rows?order=*', 'Secret'],
      ['/users/rows?select=*', 'Secret'],
      ['/users/rows/1?select=*', 'secret'],
      ['/users/rows?select=*', 'ctid'],
      ['/users/rows?select=*', 'rowid'],
      ['/tokens/rows/*', 'hunter1'],
      ['/*', 'vault'],
      ['/*/rows', 'public.vault'],
      ['/*/rows', 'blank'],
      ['/*/rows', 'pg_authid'],
      ['/*/rows', 'sqlite_master'],
    ])('looks absent in %s as %s', async (path, name) => {
      await db.run(SECRETS);
      const { failure } = await serve(db, HIDING);
      const { code, message } = await failure(path.replace('*', 'absent'));
      expect(await failure(path.replace('*', name))).toEqual({
        code,
        message: message.replace('absent', name),
      });
    });

    test('takes with it a generated column, and the views that read it', async () => {
      await db.run(`create table users (id integer, email text, loud text generated always as (upper(email)) stored);
        insert into users (id, email) values (1, 'hunter1');
        create view renamed as select email as address from users;
        create view counted as select count(*) as n from renamed;
        create view trusted as select id, email from users`);
      const options = { hideColumns: ['users.email'], trustViews: ['trusted'] };
      const { read, reported } = await serve(db, options);

      expect((await read('')).map(({ name }) => name)).toEqual(['trusted', 'users']);
      for (const name of ['trusted', 'users'])
        expect((await read(`/${name}/rows`)).rows).toEqual([{ id: 1 }]);
      expect(reported).toEqual([
        expect.stringMatching(/counted is left out.*trustViews/),
        expect.stringMatching(/renamed is left out.*users\.email/),
      ]);
    });

    test('stays so when it is renamed, even before the first read', async () => {
      await db.run(`create table users (id integer primary key, email text, api_key text);
        insert into users values (1, 'hunter1', 'hunter2')`);
      const { read } = await serve(db, { hideColumns: ['users.email'] });
      await db.run(`alter table users rename column email to address;
        alter table users rename column api_key to label; create view v as select address from users`);
      expect(await read('/users/rows/1')).toEqual({ id: 1 });
      expect((await read('')).map(({ name }) => name)).toEqual(['users']);
    });
  });

  test('a database refuses to be mounted under redact, also inside another module', async () => {
    const server = new ResourceServer({ name: 'db', version: '1.0.0' });
    onTestFinished(() => server.close());
    for (const wrap of [(inner) => inner, (inner) => (scope) => void scope.mount(inner)]) {
      const module = wrap(await db.open({}));
      expect(() => server.mount(module, { redact: (text) => text })).toThrow('Use hideColumns');
    }
  });

  describe('a column that looks secret', () => {
    test('is hidden, and named at the start with all that goes with it', async () => {
      await db.run(ACCOUNTS);
      const { read, reported } = await serve(db);
      expect(reported).toEqual([
        expect.stringMatching(/leaky is left out.*users\.api_token.*showColumns/),
        'Hidden, because their names look secret: sessions.token (so sessions is served without its key), users.password_hash, users.passwordHash, users.api_token, users.totp_secret, vault.secret (so the table vault is left out). To serve one, name it in showColumns (in the command, --show-column).',
      ]);
      expect(await read('/users/rows/1')).toEqual({
        id: 1,
        name: 'ana',
        token_count: 7,
        has_password: null,
      });
      expect((await read('')).map(({ name }) => name)).toEqual(['names', 'sessions', 'users']);

      await db.run('alter table sessions add column refresh_token text');
      expect((await read('/sessions')).columns).toHaveLength(1);
      expect(reported.slice(2)).toEqual([expect.stringContaining(': sessions.refresh_token. To')]);
    });

    test('is served with showColumns, unless hideColumns names it', async () => {
      await db.run(`${ACCOUNTS}; create view passed as select api_token from users`);
      const { read } = await serve(db, {
        showColumns: ['users.api_token', '*.totp_secret', 'sessions.*'],
        hideColumns: ['users.totp_secret'],
      });
      expect(await read('/users/rows/1')).not.toHaveProperty('totp_secret');
      expect((await read('/leaky/rows')).rows).toEqual([{ id: 1, label: 'hunter3' }]);
      expect((await read('/passed/rows')).rows).toEqual([{ api_token: 'hunter3' }]);
      expect(await read('/sessions')).toMatchObject({ primaryKey: ['token'] });
    });
  });
}

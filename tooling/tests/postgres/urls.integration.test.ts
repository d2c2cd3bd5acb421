// The command reads a URL as psql does.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { request, run } from '../../../apps/cli/src/command.fixture.ts';
import { PASSWORD, PostgresServer } from './postgres-server.fixture.ts';

const folder = mkdtempSync(join(tmpdir(), 'certificates-'));
const [OWN, OTHER] = ['own', 'other'].map((name) => {
  const args = `req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout ${name}.key -out ${name}.crt`;
  execFileSync('openssl', args.split(' '), { cwd: folder, stdio: 'ignore' });
  return join(folder, `${name}.crt`);
});

const database = await PostgresServer.start({
  files: {
    'server.crt': readFileSync(OWN, 'utf8'),
    'server.key': readFileSync(join(folder, 'own.key'), 'utf8'),
    'postgresql.auto.conf': 'ssl = on',
    'pg_hba.conf': `hostnossl all plain all scram-sha-256\nhostssl all plain all reject
      hostssl all clear all password\nhostssl all trusted all trust\nhostssl all all all scram-sha-256`,
  },
});
afterAll(async () => {
  await database.stop();
  rmSync(folder, { recursive: true });
});

const table = (name, value) => `create table ${name} as select '${value}' as place;`;
await database.psql(`${table('t', 'public')} create schema sales; ${table('sales.t', 'sales')}
  create database other; create role odd superuser login password '100%a+b@c';
  ${['plain', 'clear', 'trusted'].map((name) => `create role ${name} superuser login password '${PASSWORD}';`).join('')}`);
await database.psql(table('t', 'other'), `${database.url}?dbname=other`);

const BY_ADDRESS = database.url;
const BY_NAME = database.url.replace('127.0.0.1', 'localhost');
const as = (user) => BY_ADDRESS.replace('//postgres:', `//${user}:`);
const withPassword = (password) => as('odd').replace(PASSWORD, password);

/** Where the rows of `t` come from, or else what the command says. */
function outcome(url, env = {}, ...flags) {
  const input = `${request('resources/read', { uri: 'db://tables/t/rows' })}\n`;
  const options = { env: { HOME: folder, ...env }, input };
  const { stdout, stderr } = run(['serve', '--postgres', url, ...flags], options);
  return stdout ? JSON.parse(JSON.parse(stdout).result.contents[0].text).rows[0].place : stderr;
}

test.each([
  ['no sslmode, where only TLS is taken', BY_ADDRESS],
  ['no sslmode, where TLS is not taken', as('plain')],
  ['allow', `${BY_ADDRESS}?sslmode=allow`],
  ['require, with a self-signed certificate', `${BY_ADDRESS}?sslmode=require`],
  ['require, from the environment', BY_ADDRESS, { PGSSLMODE: 'require' }],
  ['verify-ca, under another name', `${BY_ADDRESS}?sslmode=verify-ca&sslrootcert=${OWN}`],
  ['verify-full', `${BY_NAME}?sslmode=verify-full&sslrootcert=${OWN}`],
  ["the system's roots", `${BY_NAME}?sslrootcert=system`, { SSL_CERT_FILE: OWN }],
  ['channel binding', `${BY_ADDRESS}?sslmode=require&channel_binding=require`],
  ['a bare % in the password', withPassword('100%a+b@c')],
  ['an escaped password', withPassword('100%25a%2Bb%40c')],
  ["a provider's parameters", `${BY_ADDRESS}?connection_limit=1&connect_timeout=5&supa=x`],
])('it connects with %s', (_, url, env) => {
  expect(outcome(url, env)).toBe('public');
});

test.each([
  ['disable', `${BY_ADDRESS}?sslmode=disable`, /no encryption/],
  ['require, where TLS is not taken', `${as('plain')}?sslmode=require`, /rejects connection/],
  ['require and a wrong root', `${BY_NAME}?sslmode=require&sslrootcert=${OTHER}`, /certificate/],
  [
    'verify-ca and a wrong root',
    `${BY_NAME}?sslmode=verify-ca&sslrootcert=${OTHER}`,
    /certificate/,
  ],
  ['verify-ca and no root', `${BY_NAME}?sslmode=verify-ca`, /certificate/],
  ['verify-full and no root', `${BY_NAME}?sslmode=verify-full&ssl=true`, /certificate/],
  ['verify-full and a wrong name', `${BY_ADDRESS}?sslmode=verify-full&sslrootcert=${OWN}`, /match/],
  ['verify-full from the environment', BY_NAME, /certificate/, { PGSSLMODE: 'verify-full' }],
  ["the system's roots", `${BY_NAME}?sslrootcert=system&sslmode=require`, /certificate/],
  ['a root that is not there', `${BY_NAME}?sslrootcert=${folder}/none`, /file of sslrootcert/],
  ['a misspelt mode', `${BY_NAME}?sslmode=verify_full`, /sslmode is disable/],
  ['no channel binding', `${as('clear')}?channel_binding=require`, /channel binding/],
  ['no password asked to bind', `${as('trusted')}?channel_binding=require`, /channel binding/],
  ['a % that reads as an escape', withPassword('100%41'), /%25/],
  ['an unknown parameter', `${BY_NAME}?currentSchema=sales`, /parameter currentSchema/],
  ['a schema that is not there', `${BY_NAME}?schema=sale`, /schema names sale\.\*.*sales\.t/],
])('it refuses %s', (_, url, message, env) => {
  expect(outcome(url, env)).toMatch(new RegExp(`^error: .*${message.source}`));
});

test('schema, dbname and options choose the rows', () => {
  expect(outcome(`${BY_ADDRESS}?schema=sales`)).toBe('sales');
  expect(outcome(`${BY_ADDRESS}?schema=sales`, {}, '--table', 't')).toBe('sales');
  expect(outcome(`${BY_ADDRESS}?options=-csearch_path%3Dsales`)).toBe('sales');
  expect(outcome(`${BY_ADDRESS}?dbname=other`)).toBe('other');
});

test('the start names the schemas where the search path has no table', () => {
  const { stderr } = run(['serve', '--postgres', `${BY_ADDRESS}?options=-csearch_path%3Dnone`]);
  expect(stderr).toMatch(/There are some in: public, sales\. .*--table/);
});

import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { parse as parseToml } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { callTool, makeFolder, run, SKILL } from '../command.fixture.ts';

/** The arguments that a shell gives `claude mcp add`. */
const wordsOf = (line) =>
  execFileSync('sh', ['-c', `claude() { shift 2; printf '%s\\0' "$@"; }; ${line}`])
    .toString()
    .split('\0')
    .slice(0, -1);

/** Each client's servers, from its settings. */
const READERS = {
  json: (text) => JSON.parse(text).mcpServers,
  vscode: (text) => JSON.parse(text).servers,
  codex: (text) => parseToml(text).mcp_servers,
  'claude-code': (text) => {
    const [name, , command, ...args] = wordsOf(text).slice(wordsOf(text).indexOf('stdio') + 1);
    return { [name]: { command, args } };
  },
};

test.each(Object.keys(READERS))(
  'a client starts from the settings for %s, in another folder and with no PATH',
  async (form) => {
    const folder = `Ana's "é" $HOME`;
    const cwd = makeFolder({
      [`${folder}/a.md`]: 'gate',
      [`${folder}/b.csv`]: 'gate',
      's/refunds/SKILL.md': SKILL,
    });
    const flags = [
      '--exclude',
      '*.csv',
      '--skills',
      '~/s',
      '--no-gitignore',
      '--name',
      'Café docs',
    ];
    const { stdout } = run(['serve', folder, '--print-config', form, ...flags], {
      cwd,
      env: { HOME: cwd },
    });
    expect(readdirSync(cwd)).toEqual([folder, 's']);

    const { command, args } = READERS[form](stdout)['Cafe-docs'];
    const client = new Client({ name: 'test', version: '1' });
    const env = { PATH: '' };
    await client.connect(
      new StdioClientTransport({ command, args, env, cwd: '/', stderr: 'ignore' }),
    );
    onTestFinished(() => client.close());
    expect(await callTool(client, 'search_resources', { query: 'gate' })).toBe(
      'file:///a.md:1: gate',
    );
    expect(await callTool(client, 'read_resource', { uri: 'skill://refunds/SKILL.md' })).toBe(
      SKILL,
    );
  },
);

const print = (args, env = {}) => {
  const { stdout, stderr, status } = run(['serve', ...args], { env });
  expect(status).toBe(0);
  expect(stdout + stderr).not.toContain('hunter2');
  return stdout;
};

test.each([
  ['postgres://ana:hunter2@db.test:5433/shop', 'postgres://ana@db.test:5433/shop'],
  ['postgres://ana@acme:hunter2@a:b@db.test/shop', 'postgres://ana@acme@db.test/shop'],
  ['postgres://ana:hunter2@/shop?host=/run/pg', 'postgres://ana@/shop?host=/run/pg'],
  [
    'postgres://db.test:5433/shop?password=hunter2&user=ana',
    'postgres://db.test:5433/shop?user=ana',
  ],
])('%s is printed without its password, from a flag or the environment', (url, printed) => {
  for (const text of [
    print(['--postgres', url, '--print-config']),
    print(['--print-config'], { MCP_RESOURCES_POSTGRES_URL: url }),
  ]) {
    const { args, env } = READERS.json(text).shop;
    expect(args.slice(1)).toEqual(['serve', '--postgres', printed]);
    expect(env).toEqual({ PGPASSWORD: '<PGPASSWORD>' });
  }
});

test('each client is told to supply a password in its own way', () => {
  const printFor = (form) =>
    print(['--postgres', 'postgres:///shop', '--print-config', form], {
      PGUSER: 'ana',
      PGPASSWORD: 'hunter2',
    });
  expect(JSON.parse(printFor('vscode'))).toMatchObject({
    servers: {
      shop: { type: 'stdio', env: { PGUSER: 'ana', PGPASSWORD: `\${input:shop-PGPASSWORD}` } },
    },
    inputs: [{ type: 'promptString', id: 'shop-PGPASSWORD', password: true }],
  });
  expect(READERS.codex(printFor('codex')).shop).toMatchObject({
    env: { PGUSER: 'ana' },
    env_vars: ['PGPASSWORD'],
  });
  expect(wordsOf(printFor('claude-code')).join(' ')).toContain(
    `--scope project --env PGUSER=ana --env PGPASSWORD=\${PGPASSWORD} --transport stdio shop --`,
  );
});

test('databases with different passwords get no variable, and files get absolute paths', () => {
  const cwd = makeFolder();
  const args = [
    ...['--postgres', 'a=postgres://u:hunter2@a.test/x?sslrootcert=ca.crt&options=a+b'],
    ...['--live', '--listen-url', 'a=postgres://u:hunter22@b.test/x', '--sqlite', 'b=b.db'],
  ];
  const { stdout, stderr } = run(['serve', ...args, '--print-config'], { cwd });
  expect(stderr).toContain('~/.pgpass');
  const { args: printed, env } = READERS.json(stdout)['a-b'];
  expect(env).toBeUndefined();
  expect(printed.slice(2)).toEqual([
    ...['--postgres', `a=postgres://u@a.test/x?sslrootcert=${cwd}/ca.crt&options=a+b`],
    ...['--live', '--listen-url', 'a=postgres://u@b.test/x', '--sqlite', `b=${cwd}/b.db`],
  ]);
});

test('the URL of Redis is left to a variable', () => {
  const text = print(['a=.', '--redis', 'redis://:hunter2@cache.test', '--print-config']);
  expect(Object.keys(READERS.json(text).a.env)).toEqual(['MCP_RESOURCES_REDIS_URL']);
});

test('with --http it gives the URL, and never the token', () => {
  const printFor = (form) =>
    print(['a=.', '--http', '8080', '--print-config', form], { MCP_RESOURCES_TOKEN: 'hunter2' });
  const url = 'http://127.0.0.1:8080/mcp';
  expect(READERS.vscode(printFor('vscode')).a).toEqual({
    type: 'http',
    url,
    headers: { Authorization: `Bearer \${input:a-MCP_RESOURCES_TOKEN}` },
  });
  expect(READERS.codex(printFor('codex')).a).toEqual({
    url,
    bearer_token_env_var: 'MCP_RESOURCES_TOKEN',
  });
  expect(wordsOf(printFor('claude-code')).slice(-4)).toEqual(['--transport', 'http', 'a', url]);
});

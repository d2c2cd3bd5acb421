import { join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { complaints, makeFolder, run, start } from './command.fixture.ts';

test.each([
  [['--version'], manifest.version],
  [
    ['match', 'db://orders/{id}{?tag*}', 'db://orders/a%20b?tag=1&tag=2'],
    '{"id":"a b","tag":["1","2"]}',
  ],
  [['expand', 'db://orders/{id}{?q}', 'id=é 1', 'q=a=b'], 'db://orders/%C3%A9%201?q=a%3Db'],
  [['expand', 'x{/a*}{?b,c}', 'a=1', 'a=2', 'a=3', 'b='], 'x/1/2/3?b='],
  [['expand', 'x{?f*}', 'f[size]=9', 'f[2]=a'], 'x?size=9&2=a'],
  [['expand', 'x/{__proto__}', '__proto__=a'], 'x/a'],
])('%j prints %s', (args, line) => {
  expect(run(args)).toEqual({ status: 0, stdout: `${line}\n`, stderr: '' });
});

test('--help names the commands, and each command’s names its flags', () => {
  expect(run(['--help'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/serve.*match.*expand/s),
  });
  expect(run(['serve', '--help']).stdout).toMatch(
    /--exclude.*--tools.*--http.*MCP_RESOURCES_TOKEN/s,
  );
  expect(run([])).toMatchObject({ status: 2, stderr: expect.stringContaining('Usage:') });
});

test.each([
  [['match', 'x/{a}', 'y/1'], 1, 'y/1 does not match x/{a}'],
  [['match', 'x/{a', 'x/1'], 2, 'at position 2'],
  [['expand', 'x/{a}', 'b=1'], 2, 'no variable "b". It has: a'],
  [['expand', 'x/{a}', 'a'], 2, 'not of the form name=value'],
  [['expand', 'x/{a}', 'a=1', 'a[k]=2'], 2, 'both with a [key] and without'],
  [['expand', 'x/{a*}', 'a[k]=1', 'a[k]=2'], 2, 'a[k] is given twice'],
  [['serv'], 2, 'Did you mean serve?'],
  [['serve'], 2, "missing required argument 'folder'"],
  [['serve', 'missing'], 1, 'Cannot serve "missing": there is no such folder'],
  [['serve', '.', '--exclude', 'a.pem', 'b.pem'], 2, 'too many arguments'],
  [['serve', '.', '--exlude', 'a'], 2, 'Did you mean'],
  [['serve', '.', '--include', '!a'], 2, 'include takes globs'],
  [['serve', '.', '--exclude', '--tools'], 2, 'The glob is missing'],
  [['serve', '.', '--exclude', '*.pem,*.key'], 2, 'Repeat the flag'],
  [['serve', '.', '--exclude', "'*.pem'"], 2, 'Leave out the quotes'],
  [['serve', '.', '--exclude', '*.key *.pem'], 2, 'looks mistyped'],
  [['serve', '.', '--exclude', '.key'], 2, '"*.key"'],
  [['serve', '.', '--encoding', 'klingon'], 2, 'klingon'],
  [['serve', '.', '--max-file-size', 'big'], 2, 'A size looks like'],
  [['serve', '--http', 'docs'], 2, 'The folder goes before --http'],
  [['serve', '.', '--port', '80'], 2, 'The port goes after --http'],
  [['serve', '.', '--http', '65536'], 2, 'A port is a number'],
  [['serve', '.', '--http', '0', '--host', '127.0.0.1:80'], 2, 'The port goes after --http'],
  [['serve', '.', '--host', ''], 2, 'An address looks like'],
  [['serve', '.', '--host', 'localhost'], 2, 'need --http'],
  [['serve', '.', '--http', '0', '--host', '0.0.0.0'], 2, 'Set MCP_RESOURCES_TOKEN'],
  [['serve', '.', '--http', '0', '--allowed-origin', 'example.com'], 2, 'takes origins like'],
  [['serve', '.', '--redis', 'nonsense'], 2, 'The Redis URL must look like'],
  [['serve', 'a=.', 'A=..'], 2, 'Two folders have the name "a"'],
  [['serve', 'a='], 2, 'Name the folder'],
  [['serve', 'a=missing', 'b=gone'], 1, 'Cannot serve "missing"'],
  [['serve', '.', '--postgres'], 2, 'needs a URL'],
  [['serve', '--postgres', 'postgres:///a', '--postgres', 'postgres:///b'], 2, 'at db://tables'],
  [['serve', '.', '--name', '--http'], 2, 'The text is missing'],
  [['serve', '.', '--http', '0', '--allowed-host', 'docs.test'], 2, 'Set MCP_RESOURCES_TOKEN'],
  [['serve', 'code=.', '--exclude', 'code/keys'], 2, 'leave "code/" out of "code/keys"'],
  [['serve', '.', '--no-agent', '--max-chars', '5000'], 2, '--no-agent removes'],
  [['serve', '.', '--timeout', '30'], 2, 'A time has a unit'],
  [['serve', '.', '--no-explorer'], 2, 'needs --http'],
  [['serve', '.', '--live'], 2, 'need --postgres'],
  [['serve', '--skills', 'missing'], 1, 'Cannot serve "missing"'],
  [['serve', '--skills', '.', '--include', '*.md'], 2, 'need a folder'],
  [['triggers'], 2, "missing required argument 'table'"],
])('%j ends with code %i and one line', (args, status, message) => {
  const result = run(args);
  expect(result).toEqual({ status, stdout: '', stderr: expect.any(String) });
  expect(complaints(result.stderr)).toMatch(/^error: .+\n$/);
  expect(result.stderr).toContain(message);
});

test.each([
  ['stdout', '--help', 0],
  ['stderr', '--nonsense', 2],
])('a closed %s changes no exit code', async (stream, flag, status) => {
  const { child, exited } = start([flag]);
  child[stream].destroy();
  expect(await exited).toEqual([status, null]);
});

test('an unreachable Redis is an error that keeps the password to itself', () => {
  const url = `unix://user:hunter2@${join(makeFolder(), 'redis.sock')}`;
  const { status, stderr } = run(['serve', '.'], { env: { MCP_RESOURCES_REDIS_URL: url } });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^error: .*Redis.*\n$/);
  expect(stderr).not.toContain('hunter2');
});

test.each([
  ['postgres://ana:hunter2@127.0.0.1/shop', 'goes after --postgres'],
  ['db=postgres://ana:hunter2@127.0.0.1/shop', 'no such folder'],
  ['--postgress=postgres://ana:hunter2@127.0.0.1/shop', 'unknown option'],
  ['--skills=postgres://ana:a@b/hunter2@127.0.0.1/shop', 'no such folder'],
  ['--postgres=postgres://127.0.0.1:1/hunter2@127.0.0.1/shop', 'In a password, write'],
  ['--postgres=host=127.0.0.1 password=hunter2', 'must look like'],
  ['--postgres=postgres://ana:hunter2@/shop?host=/nowhere', 'Cannot reach the database'],
])('serve %s keeps the password to itself', (argument, message) => {
  const { stderr } = run(['serve', argument.replace('/nowhere', makeFolder())]);
  expect(stderr).toMatch(new RegExp(`^error: .*${message}.*\n$`));
  expect(stderr).not.toContain('hunter2');
});

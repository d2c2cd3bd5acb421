import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const program = fileURLToPath(new URL('server.fixture.js', import.meta.url));

export const _meta = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
};

export const request = (id, method, params = {}) =>
  JSON.stringify({ jsonrpc: '2.0', id, method, params });

export const read = (id, uri) => request(id, 'resources/read', { uri, _meta });

export const listen = (id, uri) =>
  request(id, 'subscriptions/listen', { notifications: { resourceSubscriptions: [uri] }, _meta });

export const textOf = (answer) => answer.result.contents[0].text;

/** Parses a stream's lines. It reads nothing until it is first asked. */
export function messagesOf(stream) {
  let lines: AsyncIterator<string>;
  const next = async () => {
    lines ??= createInterface({ input: stream })[Symbol.asyncIterator]();
    const { value, done } = await lines.next();
    return done ? undefined : JSON.parse(value);
  };
  const rest = async () => {
    const all = [];
    for (let message = await next(); message; message = await next()) all.push(message);
    return all;
  };
  return { next, rest };
}

/** Starts the test server as a child process, for the length of one test. */
export function startChild(...args: string[]) {
  const child = spawn(process.execPath, [program, ...args]);
  onTestFinished(() => void child.kill('SIGKILL'));
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  child.stdin.on('error', () => {});
  const { next, rest } = messagesOf(child.stdout);
  const exited = once(child, 'close').then(([code]) => ({ code, stderr }));

  return {
    process: child,
    exited,
    next,
    write: (data) => new Promise((resolve) => child.stdin.write(data, resolve)),
    /** Ends the input with `data`, and gives every message that is left. */
    finish(data = '') {
      child.stdin.end(data);
      return rest();
    },
    async logged(pattern: RegExp) {
      while (!pattern.test(stderr)) await once(child.stderr, 'data');
      return pattern.exec(stderr);
    },
  };
}

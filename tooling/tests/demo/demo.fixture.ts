import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { cp, mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const DEMO = new URL('../../../apps/demo/', import.meta.url);
export const MAIN = fileURLToPath(new URL('dist/main.js', DEMO));
export const SAMPLES = new URL('samples/', DEMO);

/** Copies the built demo to a folder where a test may change its samples. */
export async function copyDemo() {
  const folder = await mkdtemp(join(tmpdir(), 'demo-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const name of ['package.json', 'dist', 'samples', 'skills']) {
    await cp(new URL(name, DEMO), join(folder, name), { recursive: true });
  }
  await symlink(
    fileURLToPath(new URL('node_modules', DEMO)),
    join(folder, 'node_modules'),
    'junction',
  );
  return folder;
}

/** Runs the built demo, at most for the length of one test. */
export function spawnDemo(args: string[], env = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], { env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  const events = new EventEmitter();
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      output[name] += chunk;
      events.emit('output');
    });
  }
  const exited = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });

  async function printed(name: 'stdout' | 'stderr', pattern: RegExp) {
    while (!pattern.test(output[name])) {
      const ended = await Promise.race([exited, once(events, 'output').then(() => undefined)]);
      if (ended) throw new Error(`The demo ended before it printed ${pattern}:\n${ended.stderr}`);
    }
    return output[name];
  }
  return { child, exited, printed };
}

/** Starts the demo on the network, and reads its addresses from what it prints. */
export async function startDemo(args: string[] = [], env = {}) {
  const demo = spawnDemo(args, { PORT: '0', ...env });
  const banner = await demo.printed('stdout', /--stdio\n/);
  const [http, webSocket, page] = ['HTTP', 'WebSocket', 'Explorer'].map(
    (label) => new URL(new RegExp(`^ +${label} +(\\S+)$`, 'm').exec(banner)[1]),
  );
  return { ...demo, banner, http, webSocket, page };
}

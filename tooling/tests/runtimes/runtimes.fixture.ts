import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type BuildOptions, build } from 'esbuild';

// It can reach nothing but loopback.
const workerdConfig = (flags: string[]) => `
  using Workerd = import "/workerd/workerd.capnp";
  const config :Workerd.Config = (
    services = [
      (name = "internet", network = (allow = ["127.0.0.1/32"])),
      (name = "app", worker = (
        modules = [(name = "app", esModule = embed "app.js")],
        compatibilityDate = "2026-01-01",
        compatibilityFlags = ${JSON.stringify(['enable_request_signal', ...flags])},
      )),
    ],
    sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "app")],
  );
`;

/** For each runtime, the file that makes it serve `app.js` and print its port as JSON, and its arguments. */
const LAUNCHERS = {
  bun: () => ({
    file: 'main.js',
    text: `import app from './app.js';
      const { port } = Bun.serve({ hostname: '127.0.0.1', port: 0, idleTimeout: 0, fetch: app.fetch });
      console.log(JSON.stringify({ port }));`,
    args: ['run', '--no-install'],
  }),
  deno: () => ({
    file: 'main.js',
    text: `import app from './app.js';
      const onListen = ({ port }) => console.log(JSON.stringify({ port }));
      Deno.serve({ hostname: '127.0.0.1', port: 0, onListen }, app.fetch);`,
    args: ['run', '--cached-only', '--no-lock', '-E', '-N=127.0.0.1'],
  }),
  workerd: (flags: string[]) => ({
    file: 'config.capnp',
    text: workerdConfig(flags),
    args: ['serve', '--control-fd=1'],
  }),
};

export const RUNTIMES = Object.keys(LAUNCHERS);

/** Bundles a module that exports `{ fetch }`, and serves it on a runtime. Only workerd takes `flags`. */
export async function serveOn(
  runtime: string,
  entry: string,
  bundling: BuildOptions = {},
  flags = [],
) {
  const folder = await mkdtemp(join(tmpdir(), 'mcp-runtime-'));
  await build({
    entryPoints: [join(import.meta.dirname, entry)],
    outfile: join(folder, 'app.js'),
    bundle: true,
    format: 'esm',
    platform: 'browser',
    logLevel: 'error',
    ...bundling,
  });
  const { file, text, args } = LAUNCHERS[runtime](flags);
  await writeFile(join(folder, file), text);
  const child = spawn(runtime, [...args, file], {
    cwd: folder,
    env: { ...process.env, DO_NOT_TRACK: '1', DENO_NO_UPDATE_CHECK: '1', DENO_DIR: folder },
    stdio: ['ignore', 'pipe', 'inherit'],
    // The npm packages start the real program as a child, so the whole group has to be stopped.
    detached: true,
  });
  const [line] = await Promise.race([
    once(createInterface(child.stdout), 'line'),
    once(child, 'exit').then(() => Promise.reject(new Error(`${runtime} ended at once`))),
  ]);
  const origin = `http://127.0.0.1:${JSON.parse(line).port}`;
  return {
    origin,
    visit: async (path: string) => (await fetch(origin + path)).json(),
    async stop() {
      if (child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
      await rm(folder, { recursive: true, force: true });
    },
  };
}

import assert from 'node:assert/strict';
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Client, type Era } from '../load/client.ts';
import { httpLink } from '../load/http-link.ts';
import { stdioLink } from '../load/stdio-link.ts';
import { webSocketLink } from '../load/websocket-link.ts';
import type { Commands } from '../servers/control.ts';
import type { Workload } from '../workload.ts';
import type { Contender, Settings, Transport } from './settings.ts';

/** A file of `src/programs`, and what it is to serve. */
export interface Program {
  readonly name:
    | `${Contender}-${Transport}`
    | `${'floor' | 'ours'}-${'postgres' | 'sqlite'}`
    | `${'floor' | 'sdk' | 'ours'}-files`
    | `${'floor' | 'ours'}-documents`
    | `${Contender}-waiting`
    | 'ours-bridged'
    | 'ours-events'
    | 'ours-skills'
    | 'ours-soak'
    | 'ours-templates';
  readonly workload?: Workload;
  /** Tells apart the profiles of one program within a section. */
  readonly variant?: string;
}

/** What to give `node` to run a built program. */
export function argumentsFor({ name, workload, variant }: Program, settings: Settings): string[] {
  const file = fileURLToPath(new URL(`programs/${name}.js`, import.meta.url));
  const command = workload ? [file, JSON.stringify(workload)] : [file];
  if (!settings.profileFolder || !name.startsWith('ours')) return command;
  const profile = (variant ? `${name}-${variant}` : name).replace(/\W+/g, '-');
  return [
    '--cpu-prof',
    '--cpu-prof-interval=250',
    `--cpu-prof-dir=${settings.profileFolder}`,
    `--cpu-prof-name=${profile}.cpuprofile`,
    ...command,
  ];
}

/** A server in a process of its own, which ends when this one does. */
export class ServerProcess {
  readonly #child: ChildProcess;
  #port = 0;
  #stdio: Promise<Client> | undefined;
  #isStopping = false;

  private constructor(program: Program, settings: Settings) {
    this.#child = spawn(process.execPath, ['--expose-gc', ...argumentsFor(program, settings)], {
      stdio: ['pipe', 'pipe', 'inherit', 'ipc'],
    }).on('exit', (code, signal) => {
      if (!this.#isStopping) throw new Error(`${program.name} ended with ${signal ?? code}.`);
    });
  }

  static async start(program: Program, settings: Settings): Promise<ServerProcess> {
    const server = new ServerProcess(program, settings);
    server.#port = await server.#reply<number>();
    return server;
  }

  /** A new connection, or on stdio the only one. */
  async connect(transport: Transport, era: Era = 'modern'): Promise<Client> {
    if (transport === 'http') return Client.open(await httpLink(this.#port), era);
    if (transport === 'websocket') return Client.open(await webSocketLink(this.#port), era);
    const { stdin, stdout } = this.#child;
    assert(stdin && stdout);
    // The pipes stay open for the next round.
    this.#stdio ??= Client.open(Object.assign(stdioLink(stdin, stdout), { close() {} }), era);
    return this.#stdio;
  }

  /** Runs a command in the server. Only one may be under way. */
  ask<Name extends keyof Commands>(
    name: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<Awaited<ReturnType<Commands[Name]>>> {
    this.#child.send({ name, args });
    return this.#reply();
  }

  /** The server's CPU time for each operation of `work`, which returns how many it did. */
  async cpuMicrosEach(work: () => Promise<number>): Promise<number> {
    const before = await this.ask('cpuMicros');
    const operations = await work();
    return ((await this.ask('cpuMicros')) - before) / operations;
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    this.#child.disconnect();
    await once(this.#child, 'exit');
  }

  async #reply<T>(): Promise<T> {
    const [{ value }] = await once(this.#child, 'message');
    return value;
  }
}

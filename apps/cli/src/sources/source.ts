import { basename } from 'node:path';
import type { Module } from '@mcp-resources/server';
import type { ServeFlags } from '../flags.ts';

/** One thing that the command serves. Making it costs nothing: its code loads in `open`. */
export interface Source {
  /** A word for it, from which the server takes its default name. */
  readonly name: string;
  /** What its URIs start with, like `file:///code/`. */
  readonly uri: string;
  /** What it is, for the start line: "the folder /srv/docs". It holds no password. */
  readonly label: string;
  /** What it is, for the model. It names nothing that is hidden. */
  readonly about: string;
  /** The kinds of thing that are left out, for the model: "dotfiles". */
  readonly leftOut: readonly string[];
  /** Rejects with an `AbsentError` if it may yet come, and is then called again. */
  open(): Promise<Module>;
}

/** A folder that is not there, or a database that is down. Other sources are served without it. */
export class AbsentError extends Error {}

/** The whole path tells two `docs` apart, but a client on the network is not told the host's layout. */
export function pathForModel(path: string, flags: ServeFlags): string {
  return flags.http === undefined ? path : basename(path);
}

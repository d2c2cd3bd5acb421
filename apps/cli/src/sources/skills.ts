import { existsSync } from 'node:fs';
import type { Module } from '@mcp-resources/server';
import type { ServeFlags } from '../flags.ts';
import { say, warn } from '../messages.ts';
import { absolute, expandHome } from '../paths.ts';
import { keepTrying } from './retry.ts';
import { AbsentError, pathForModel, type Source } from './source.ts';

/** All folders of skills are one source, since they share `skill://`. */
export function skillsSource(paths: readonly string[], flags: ServeFlags): Source {
  const roots = paths.map(absolute);

  return {
    name: 'skills',
    uri: 'skill://',
    label: `the skills in ${roots.join(' and ')}`,
    about: `the Agent Skills in ${roots.map((root) => pathForModel(root, flags)).join(' and ')} at skill://<name>/SKILL.md`,
    leftOut: [],
    open: () => openSkills(paths, flags),
  };
}

/** Serves the folders that are there, and starts over whenever another has come. */
async function openSkills(paths: readonly string[], flags: ServeFlags): Promise<Module> {
  const { exclude, reveal, gitignore, poll } = flags;
  const { skills } = await import('@mcp-resources/skills');
  const load = (roots: string[]) =>
    skills(roots.map(expandHome), { exclude, reveal, gitignore, poll });
  const present = () => paths.filter((path) => existsSync(absolute(path)));
  const absence = (path?: string) => `Cannot serve "${path}": there is no such folder`;

  let served = present();
  if (served.length === 0) throw new AbsentError(absence(paths[0]));
  let module = await load(served);
  const missing = () => paths.filter((path) => !served.includes(path));
  if (missing().length === 0) return module;
  for (const path of missing())
    warn(`${absence(path)}. Serving the rest, and it when it is there.`);

  return (scope) => {
    const mounted = new AbortController();
    scope.mount(module);
    void keepTrying(async () => {
      const roots = present();
      const arrived = missing().filter((path) => roots.includes(path));
      if (arrived.length === 0) return false;
      const next = await load(roots);
      await scope.unmount(module);
      [module, served] = [next, roots];
      scope.mount(module);
      for (const path of arrived) say(`Serving the skills in ${absolute(path)} at skill://`);
      return missing().length === 0;
    }, mounted.signal);
    return () => mounted.abort();
  };
}

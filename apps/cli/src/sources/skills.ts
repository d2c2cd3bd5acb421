import { existsSync } from 'node:fs';
import type { ServeFlags } from '../flags.ts';
import { absolute, expandHome } from '../paths.ts';
import { AbsentError, pathForModel, type Source } from './source.ts';

/** All folders of skills are one source, since they share `skill://`. */
export function skillsSource(paths: readonly string[], flags: ServeFlags): Source {
  const roots = paths.map(absolute);
  const { exclude, gitignore } = flags;

  return {
    name: 'skills',
    uri: 'skill://',
    label: `the skills in ${roots.join(' and ')}`,
    about: `the Agent Skills in ${roots.map((root) => pathForModel(root, flags)).join(' and ')} at skill://<name>/SKILL.md`,
    leftOut: [],
    async open() {
      const missing = paths.find((path) => !existsSync(absolute(path)));
      if (missing) throw new AbsentError(`Cannot serve "${missing}": there is no such folder`);
      const { skills } = await import('@mcp-resources/skills');
      return skills(paths.map(expandHome), { exclude, gitignore });
    },
  };
}

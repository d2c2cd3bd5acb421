import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

interface Manifest {
  name: string;
  version: string;
  private?: boolean;
  exports: Record<string, string | { types: string; default: string }>;
  dependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

export interface Package {
  readonly name: string;
  readonly folder: string;
  readonly manifest: Manifest;
}

export interface Entry {
  /** What users import, such as `@mcp-resources/server/testing`. */
  readonly specifier: string;
  readonly owner: Package;
  readonly source: string;
  readonly types: string;
}

function readPackage(path: string): Package {
  const folder = join(ROOT, path);
  const manifest: Manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return { name: manifest.name, folder, manifest };
}

const packages = readdirSync(join(ROOT, 'packages')).map((name) => readPackage(`packages/${name}`));

export const LIBRARIES = packages.filter(({ manifest }) => !manifest.private);

/** Private packages, which export their source to be bundled into the libraries that use them. */
export const BUNDLED = packages.filter(({ manifest }) => manifest.private);

export const PUBLISHED = [...LIBRARIES, readPackage('apps/cli')];

export const ENTRIES: Entry[] = LIBRARIES.flatMap((owner) =>
  Object.entries(owner.manifest.exports).flatMap(([subpath, target]) => {
    if (typeof target === 'string') return [];
    return {
      specifier: owner.name + subpath.slice(1),
      owner,
      source: join(owner.folder, target.default.replace(/dist\/(.+)\.js$/, 'src/$1.ts')),
      types: join(owner.folder, target.types),
    };
  }),
);

const NOT_OURS = /^(node_modules|dist|\..*)$/;

/** The project's own files under a folder whose names match. */
export function filesUnder(folder: string, pattern: RegExp): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return NOT_OURS.test(entry.name) ? [] : filesUnder(path, pattern);
    return pattern.test(entry.name) ? [path] : [];
  });
}

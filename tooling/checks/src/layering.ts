import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, relative, resolve } from 'node:path';
import ts from 'typescript';
import { BUNDLED, ENTRIES, type Entry, ROOT } from './workspace.ts';

const SCOPE = '@mcp-resources/';

/** The packages of ours that each may import. */
const LAYERS: Record<string, readonly string[]> = {
  protocol: [],
  'uri-template': [],
  schema: ['protocol'],
  'model-tools': ['protocol', 'uri-template'],
  server: ['protocol', 'uri-template', 'schema', 'model-tools'],
  'transport-stdio': ['protocol', 'server'],
  'transport-http': ['protocol', 'server'],
  'transport-websocket': ['protocol', 'server'],
  files: ['protocol', 'uri-template', 'server'],
  documents: ['server'],
  redis: ['server'],
  database: ['server'],
  postgres: ['server', 'database'],
  sqlite: ['server', 'database'],
  events: ['server'],
  skills: ['server', 'files'],
  explorer: ['server'],
  opentelemetry: ['server'],
  'sdk-bridge': ['protocol', 'uri-template', 'server'],
};

/** We patch it, so its user builds it in. */
const PATCHED = 'hucre';

/** The entries that must run in a browser, and on Bun, Deno and workerd. */
const PORTABLE =
  /^@mcp-resources\/((protocol|uri-template|schema|model-tools|server|opentelemetry)(\/.*)?|transport-http(\/jwt)?)$/;

/** What is wrong with the imports of all the source that an entry reaches. */
export function layeringFaults(
  entry: Entry,
  read = (file: string) => readFileSync(file, 'utf8'),
): string[] {
  const faults: string[] = [];
  const files = new Set([entry.source]);
  for (const file of files) {
    const source = read(file);
    const report = (fault: string) => faults.push(`${relative(ROOT, file)}: ${fault}`);
    if (PORTABLE.test(entry.specifier) && /\b(eval|Function)\(/.test(source))
      report('evaluates text as code');

    for (const { fileName: specifier } of ts.preProcessFile(source, true, true).importedFiles) {
      const target = ownFile(entry, file, specifier);
      const fault = target ? undefined : importFault(entry, specifier);
      if (target) files.add(target);
      if (fault) report(`imports ${specifier}, ${fault}`);
    }
  }
  return faults;
}

/** The file that an import leads to, if it becomes part of the entry's own build. */
function ownFile({ owner }: Entry, importer: string, specifier: string): string | undefined {
  if (specifier.startsWith('.')) {
    const target = resolve(dirname(importer), specifier);
    const { folder } = BUNDLED.find(({ folder }) => importer.startsWith(folder)) ?? owner;
    return target.startsWith(join(folder, 'src')) ? target : undefined;
  }
  const bundled = BUNDLED.find(({ name }) => specifier.startsWith(name));
  if (!bundled || !owner.manifest.devDependencies?.[bundled.name]) return undefined;
  const source = bundled.manifest.exports[`.${specifier.slice(bundled.name.length)}`];
  return typeof source === 'string' ? join(bundled.folder, source) : undefined;
}

function importFault({ specifier: importer, owner }: Entry, specifier: string): string | undefined {
  if (specifier.startsWith('.')) return 'outside its package';
  if (isBuiltin(specifier)) return PORTABLE.test(importer) ? 'a Node built-in' : undefined;

  const [name = ''] = /^(@[^/]+\/)?[^/]+/.exec(specifier) ?? [];
  if (name.startsWith(SCOPE)) {
    const below = LAYERS[owner.name.slice(SCOPE.length)];
    if (!below?.includes(name.slice(SCOPE.length))) return 'which is not below it';
    if (!ENTRIES.some((entry) => entry.specifier === specifier)) return 'which is no entry point';
  }
  const { dependencies, devDependencies, peerDependencies } = owner.manifest;
  if (name === PATCHED && devDependencies?.[name]) return undefined;
  const isDeclared = dependencies?.[name] ?? peerDependencies?.[name];
  return isDeclared ? undefined : 'which is not among its dependencies';
}

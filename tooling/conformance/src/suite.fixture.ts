import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const FIXTURE = fileURLToPath(new URL('../dist/server.js', import.meta.url));
const SUITE = fileURLToPath(
  new URL('../node_modules/@modelcontextprotocol/conformance', import.meta.url),
);

export interface Check {
  id: string;
  status: string;
  errorMessage?: string;
  details?: { untestable?: boolean; skipped?: boolean };
}

/** The scenarios that the suite itself says a revision requires of a server. */
export async function requiredScenarios(revision: string) {
  const yaml = await readFile(join(SUITE, 'requirements', `${revision}.yaml`), 'utf8');
  const section = yaml.slice(yaml.search(/^server:/m), yaml.search(/^client:/m));
  return section.match(/(?<=^ {2}- )\S+/gm) ?? [];
}

/** Runs the suite against a fresh fixture server, and gives each scenario's checks. */
export async function runSuite(...selection: string[]) {
  const node = suiteNode();
  const results = await mkdtemp(join(tmpdir(), 'conformance-'));
  const server = spawn(process.execPath, [FIXTURE], { env: { ...process.env, PORT: '0' } });
  const serverErrors = text(server.stderr);
  try {
    const { value: url } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    if (!url) throw new Error(`The fixture server did not start:\n${await serverErrors}`);

    const flags = ['--url', url, ...selection, '--output-dir', results];
    const suite = spawn(node, [join(SUITE, 'dist/index.js'), 'server', ...flags]);
    const [[exitCode], ...output] = await Promise.all([
      once(suite, 'close'),
      text(suite.stdout),
      text(suite.stderr),
    ]);
    server.kill();
    return {
      exitCode,
      output: output.join(''),
      serverErrors: await serverErrors,
      checks: await readChecks(results),
    };
  } finally {
    server.kill();
    await rm(results, { recursive: true });
  }
}

function suiteNode() {
  const node = process.env.CONFORMANCE_NODE || process.execPath;
  const version = execFileSync(node, ['--print', 'process.versions.node'], { encoding: 'utf8' });
  if (Number.parseInt(version, 10) >= 22) return node;
  throw new Error(
    `The conformance suite needs Node 22 or later, but ${node} is ${version.trim()}. ` +
      'Set CONFORMANCE_NODE to the path of a newer one.',
  );
}

async function readChecks(results: string) {
  const checks = new Map<string, Check[]>();
  for (const folder of await readdir(results)) {
    const scenario = folder.replace(/^server-(.+)-\d{4}-\d\d-\d\dT[\d-]+Z$/, '$1');
    checks.set(scenario, JSON.parse(await readFile(join(results, folder, 'checks.json'), 'utf8')));
  }
  return checks;
}

import { mkdirSync, rmSync } from 'node:fs';
import { arch, availableParallelism, cpus, totalmem, type } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { verdict } from './report/markdown.ts';
import { missingRegions, writeHeadline, writePanel, writeRegion } from './report/page.ts';
import { summariseProfiles } from './report/profile.ts';
import { SECTIONS } from './sections/all.ts';

const USAGE = `Usage: pnpm bench [section…] [options]

  --quick     Fewer and shorter rounds.
  --no-peers  Only our server and the floor.
  --profile   The same, with a CPU profile of our server.
  --write     Put the figures in results.md, the chart and the headline tables.

Sections: ${[...SECTIONS.keys()].join(', ')}`;

/** A lost answer would otherwise leave the benchmark waiting for ever. */
const PATIENCE_MS = 15 * 60_000;

function fail(problem: string): never {
  console.error(problem);
  process.exit(1);
}

function readCommandLine() {
  const flag = { type: 'boolean', default: false } as const;
  const options = { quick: flag, 'no-peers': flag, profile: flag, write: flag, help: flag };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return fail(`${error}\n\n${USAGE}`);
  }
}

function emptyProfileFolder(section: string): string {
  const folder = fileURLToPath(new URL(`../profiles/${section}`, import.meta.url));
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

const { values: flags, positionals } = readCommandLine();
if (flags.help) {
  console.log(USAGE);
  process.exit();
}
const names = positionals.length > 0 ? positionals : [...SECTIONS.keys()];
const chosen = names.map((name) => ({
  name,
  run: SECTIONS.get(name) ?? fail(`There is no section "${name}".\n\n${USAGE}`),
}));
const peers = !flags['no-peers'] && !flags.profile;
if (flags.write) {
  if (!peers) fail('--write needs whole figures: drop --no-peers and --profile.');
  const missing = missingRegions(['hardware', ...names]);
  if (missing.length > 0) fail(`results.md has no region for ${missing.join(', ')}.`);
}

// Exiting, unlike dying of the signal, runs the clean-ups.
process.on('SIGINT', () => process.exit(130));

const hardware = `Node ${process.versions.node} on ${type()} ${arch()}, with ${availableParallelism()} cores of ${cpus()[0]?.model} and ${Math.round(totalmem() / 2 ** 30)} GiB of memory.`;
console.log(hardware);

for (const { name, run } of chosen) {
  console.log(`\n## ${name}\n`);
  const profileFolder = flags.profile ? emptyProfileFolder(name) : undefined;
  const deadline = setTimeout(() => fail(`The section "${name}" is stuck.`), PATIENCE_MS);
  const start = performance.now();
  const { blocks, targets, panel } = await run({ quick: flags.quick, peers, profileFolder });
  clearTimeout(deadline);

  const markdown = [...blocks, targets.map(verdict).join('\n')].join('\n\n').trim();
  console.log(markdown);
  if (profileFolder) console.log(`\n${summariseProfiles(profileFolder)}`);
  console.error(`\n(${Math.round((performance.now() - start) / 1000)} s)`);
  if (flags.write) {
    writeRegion('hardware', hardware);
    writeRegion(name, markdown);
    if (!panel) continue;
    writePanel(name, panel);
    writeHeadline(name, panel);
  }
}

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { ENTRIES, PUBLISHED } from './workspace.ts';

async function run(script) {
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', script], {
    cwd: import.meta.dirname,
  });
  return JSON.parse(stdout);
}

test.each(ENTRIES)(
  '$specifier loads through require and import alike, and starts nothing',
  async ({ specifier }) => {
    const { names, isSame, started } = await run(`
    // Node opens its standard streams on first mention, which keeps no process alive.
    void [process.stdout, process.stderr];
    const before = process.getActiveResourcesInfo().length;
    const required = require('${specifier}');
    const started = process.getActiveResourcesInfo().slice(before);
    import('${specifier}').then((imported) => {
      const names = Object.keys(imported);
      const isSame = names.every((name) => required[name] === imported[name]);
      console.log(JSON.stringify({ names, isSame, started }));
    });
  `);
    expect(names).not.toEqual([]);
    expect({ isSame, started }).toEqual({ isSame: true, started: [] });
  },
);

test('a server answers a read without loading zod', async () => {
  const loadedBy = (program) =>
    run(`
      const session = new (require('node:inspector').Session)();
      const urls = [];
      session.connect();
      session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
      session.post('Debugger.enable');
      (async () => { ${program} })().then(() => console.log(urls.some((url) => url.includes('/zod/'))));
    `);
  const read = `
    const { ResourceServer } = await import('@mcp-resources/server');
    const { connectInMemory } = await import('@mcp-resources/server/testing');
    await import('@mcp-resources/transport-stdio');
    await import('@mcp-resources/transport-http/node');
    const server = new ResourceServer({ name: 'a', version: '1' }).resource('x://a', { name: 'A', read: () => '' });
    await connectInMemory(server).request('resources/read', { uri: 'x://a' });
  `;
  expect([await loadedBy(read), await loadedBy("await import('@mcp-resources/protocol')")]).toEqual(
    [false, true],
  );
});

test.each(PUBLISHED)('$name declares what it ships', ({ manifest }) => {
  expect(manifest).toMatchObject({
    type: 'module',
    license: 'MIT',
    files: expect.arrayContaining(['dist']),
    engines: { node: '>=20.19' },
    sideEffects: expect.anything(),
  });
});

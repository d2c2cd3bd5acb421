import { execFileSync } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { docx, xlsx } from './documents.fixture.ts';
import { documents } from './index.ts';
import { source } from './source.fixture.ts';

const MIB = 1024 * 1024;
const sheet = (rows) => xlsx({ All: Array.from({ length: rows }, (_, at) => Array(10).fill(at)) });

it('refuses a file that is too large without reading it', async () => {
  const huge = source('a.pdf', '', { size: 300 * MIB });
  const { problem } = await documents({ maxFileSize: 256 * MIB }).convert(huge);
  expect(problem).toBe('It is too large to convert: it has 300 MiB, and the limit is 256 MiB.');
  expect(huge.read).not.toHaveBeenCalled();
});

it('converts a sheet of a million cells', async () => {
  const { text } = await documents().convert(source('a.xlsx', sheet(100_000)));
  expect(text.split('\n')).toHaveLength(100_002);
}, 60_000);

it.each([
  ['JavaScript', 'a.xlsx', () => sheet(100_000)],
  ['WebAssembly', 'a.docx', () => docx(Array(300_000).fill('Line'))],
])(
  'stops %s at the limit of memory, and carries on',
  async (_, name, make) => {
    const converter = documents({ maxMemory: 160 * MIB });
    const [large, small] = [source(name, make()), source('b.docx', docx(['Small']))];
    const problem = 'It is too complex to convert: that takes more than 160 MiB of memory.';
    const both = await Promise.all([converter.convert(large), converter.convert(small)]);
    expect(both).toEqual([{ problem }, { text: 'Small' }]);
    expect(await converter.convert(source('c.docx', docx(['Next'])))).toEqual({ text: 'Next' });
  },
  60_000,
);

it('refuses a text that is too long', async () => {
  const cells = [{ cell_type: 'raw', source: 'word '.repeat(6_500_000) }];
  const { problem } = await documents().convert(source('a.ipynb', JSON.stringify({ cells })));
  expect(problem).toMatch(/^Its text has \d+ characters, and the limit is 32000000\.$/);
}, 60_000);

const PROGRAM = `
  import { documents } from '${new URL('../dist/index.js', import.meta.url)}';
  const bytes = Buffer.from('{\\\\rtf1 Hello}');
  const { text } = await documents().convert({ uri: 'a.rtf', size: 9, read: async () => bytes });
  console.log(text);`;

it.runIf(process.platform === 'linux')('works under ulimit -v, and lets the program end', () => {
  const script = 'ulimit -v 4000000 && exec "$0" --input-type=module --eval "$1"';
  const options = { encoding: 'utf8', timeout: 20_000 };
  expect(execFileSync('sh', ['-c', script, process.execPath, PROGRAM], options)).toBe('Hello\n');
});

it('does not blame a document for the end of a worker that others have used', async () => {
  const started = [];
  const onStart = ({ process }) => started.push(process);
  subscribe('child_process', onStart);
  onTestFinished(() => unsubscribe('child_process', onStart));
  const converter = documents();
  await converter.convert(source('a.html', 'First'));
  started[0].send = () => started[0].kill('SIGKILL');
  expect(await converter.convert(source('b.html', 'Second'))).toEqual({ text: 'Second' });
  expect(started).toHaveLength(2);
});

it("ends a worker when the document's server closes, and does not blame the document", async () => {
  const closing = new AbortController();
  const ended = [];
  const onStart = ({ process }) => {
    ended.push(once(process, 'exit'));
    process.once('message', () => {
      process.send = () => queueMicrotask(() => closing.abort());
    });
  };
  subscribe('child_process', onStart);
  onTestFinished(() => unsubscribe('child_process', onStart));
  const converter = documents();
  const converting = converter.convert(source('a.html', 'Text', { signal: closing.signal }));
  await expect(converting).rejects.toThrow('aborted');
  expect(await Promise.all(ended)).toEqual([[null, 'SIGKILL']]);
  unsubscribe('child_process', onStart);
  expect(await converter.convert(source('a.html', 'Text'))).toEqual({ text: 'Text' });
});

it('lets the program end while it converts for a search', () => {
  const program = PROGRAM.replace('await documents()', 'documents()')
    .replace('size: 9', 'isBackground: true, size: 9')
    .replace('bytes })', "bytes }).then(() => console.log('Waited'))");
  const options = { encoding: 'utf8', timeout: 20_000 };
  const args = ['--input-type=module', '--eval', program];
  expect(execFileSync(process.execPath, args, options)).not.toContain('Waited');
});

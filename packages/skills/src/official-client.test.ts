import { readFileSync } from 'node:fs';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { link, serve, skillMd, skillsAt } from './skills.fixture.ts';

const FOLDED = `---
name: folded
description: >
  Two lines
  in one.

  Then: another
created: 2026-01-02
at: 2026-01-02T03:04:05Z
answer: no # not a boolean
metadata:
  version: "1.0"
  reviewed: 2026-03-04
steps: [1, 2.5, true, null]
note: |
  kept
  as it is
---
---
`;

const AWKWARD = {
  ...skillsAt('acme/billing/refunds', 'équipe: a@b/plan', 'pdf', 'pdf/forms'),
  'crlf/SKILL.md': FOLDED.replace('folded', 'crlf').replaceAll('\n', '\r\n'),
  'folded/SKILL.md': FOLDED,
  'marked/SKILL.md': `\uFEFF${skillMd('marked')}`,
  'bare/SKILL.md': '---\nname: bare\ndescription: Ends at its frontmatter 🎉\n---',
  'pdf/marked.txt': '\uFEFFtext\r\n',
  'pdf/twice.txt': '\uFEFF\uFEFF',
  'pdf/latin1.txt': Buffer.from('café', 'latin1'),
  'pdf/utf16.txt': Buffer.from('\uFEFFtext', 'utf16le'),
  'pdf/logo.png': Buffer.from([0x89, 0x50, 0, 0xff]),
  'pdf/empty.md': '',
  'pdf/100% #1?.md': 'odd',
  'pdf/a%20b.md': 'not a space',
  'pdf/re\u0301sume\u0301 [1].md': 'decomposed',
  'pdf/linked.md': link('marked.txt'),
  'pdf/.env': 'hidden',
  'pdf/out.md': link('../../outside.md'),
  '../outside.md': 'outside',
  'no-frontmatter/SKILL.md': '# Broken',
  'misnamed/SKILL.md': skillMd('other'),
  'numbered/SKILL.md': skillMd('numbered', 'metadata:\n  version: 2\n'),
};

test.each([
  ['2026-07-28', { versionNegotiation: { mode: { pin: '2026-07-28' } } }],
  ['2025-11-25', {}],
])(
  'on %s, SkillsClient verifies every file before and after an edit',
  async (revision, options) => {
    const served = await serve(AWKWARD);
    const http = await serveHttp(served.server, { port: 0 });
    const client = new Client({ name: 'test', version: '1' }, options);
    await client.connect(new StreamableHTTPClientTransport(new URL(http.url)));
    onTestFinished(() => client.close().then(() => http.close()));
    expect(client.getNegotiatedProtocolVersion()).toBe(revision);
    const reader = new SkillsClient(client);

    async function verifyAll() {
      let files = 0;
      for (const skill of (await reader.list()).skills) {
        for (const { uri } of skill.resources) {
          const { verified, bytes } = await reader.read(skill, uri);
          const onDisk = readFileSync(served.at(decodeURIComponent(uri.slice('skill://'.length))));
          expect([verified, Buffer.from(bytes)]).toEqual([true, onDisk]);
          files++;
        }
      }
      return files;
    }

    expect(await verifyAll()).toBe(19);
    expect(served.errors).toHaveLength(3);
    expect((await reader.get('skill://crlf/SKILL.md')).skill.frontmatter).toEqual({
      name: 'crlf',
      description: 'Two lines in one.\nThen: another\n',
      created: '2026-01-02',
      at: '2026-01-02T03:04:05Z',
      answer: 'no',
      metadata: { version: '1.0', reviewed: '2026-03-04' },
      steps: [1, 2.5, true, null],
      note: 'kept\nas it is\n',
    });
    expect((await reader.readDirectory('skill://pdf')).resources).toHaveLength(12);

    const { skill: held } = await reader.get('skill://pdf/SKILL.md');
    served.write('pdf/marked.txt', '\uFEFFedit\r\n');
    served.write('pdf/new.md', 'new');
    served.write('misnamed/SKILL.md', skillMd('misnamed'));
    served.write('marked/SKILL.md', `\uFEFF${skillMd('marked', 'license: MIT\n')}`);
    await expect(reader.read(held, 'marked.txt')).rejects.toMatchObject({ reason: 'digest' });
    expect(await verifyAll()).toBe(21);
  },
);

test.each([
  ...[
    'a: &x 1',
    'a: &x [1]\nb: *x',
    'a: !!str 1',
    'a: "one\n  two"',
    "a: 'one\n\n  two'",
    'a: [1,\n  2]',
  ],
  ...[
    'a: |2\n   x',
    '1: a',
    'true: a',
    '? a\n: b',
    'a: [b: c]',
    'a: {b}',
    'a: {"b":1}',
    'a: {b: }',
  ],
  ...['a: {b: 1, c: [d, "e"]}', 'a: one\n  two', 'a:\n- b: 1\n  c: 2\n- d', 'a: >-\n  "x\n  *y'],
  ...['a: [file]', 'a: Read, Bash(git:*)', '"1": a', 'a:', 'a: 0x1F # note', 'a:\n  "b"', 'a: []'],
])('a skill with %j is in skills/list exactly if the client can load it', async (fields) => {
  const text = skillMd('one', `${fields}\n`);
  const served = await serve({ 'one/SKILL.md': text });
  const http = await serveHttp(served.server, { port: 0 });
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(http.url)));
  onTestFinished(() => client.close().then(() => http.close()));
  const reader = new SkillsClient(client);
  const frontmatter = parse(text.split('---')[1], { logLevel: 'error' });
  const entry = { uri: 'skill://one/SKILL.md', frontmatter, resources: 'dynamic' };
  const canLoad = await reader.read(entry).then(Boolean, () => false);
  expect((await reader.list()).skills).toHaveLength(canLoad ? 1 : 0);
});

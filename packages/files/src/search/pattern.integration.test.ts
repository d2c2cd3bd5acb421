import { spawnSync } from 'node:child_process';
import { rgPath } from '@vscode/ripgrep';
import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { argumentsFor } from './ripgrep.ts';

const CHARACTERS = [...'abAZé_0٣ -.[]^&~{}<>\\:#\t\u00a0😀'];
const LINES = [
  '',
  'foo',
  'a foo',
  'foo.bar-x',
  ...CHARACTERS,
  ...fc.sample(fc.string({ unit: fc.constantFrom(...CHARACTERS), maxLength: 5 }), {
    seed: 1,
    numRuns: 150,
  }),
];
const INPUT = LINES.map((line, index) => line + (index % 2 ? '\r\n' : '\n')).join('');

function compile(text, ignoreCase) {
  try {
    return RE2JS.compile(text, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  } catch {
    return undefined;
  }
}

function expectSameLines(text, ignoreCase) {
  const args = ['--no-config', '-n', ...argumentsFor({ text, regex: true, ignoreCase }, 'utf-8')];
  const { stdout, stderr } = spawnSync(rgPath, args, { input: INPUT, encoding: 'utf8' });
  expect(stderr).toBe('');
  const re2 = compile(text, ignoreCase);
  expect((stdout.match(/^\d+/gm) ?? []).map((line) => LINES[line - 1])).toEqual(
    LINES.filter((line) => re2.test(line)),
  );
}

test.each(
  String.raw`[\w-.]+ [^[]+ \r?$ \Afoo foo\z ^$ \s$ ^\d$ a\nb \x00 [a&&b] []a] \Q[\E+ a{,2} (?i)a(?-i:b)`.split(
    ' ',
  ),
)('%s matches the lines that it does in RE2', (text) => expectSameLines(text, false));

const from = (texts) => fc.constantFrom(...texts.split(' '));
const SETS = String.raw`\w \W \d \D \s \S \pL \p{Lu} \P{Ll} \p{^Latin} \r \n \t \x41 \x{e9} \141 \- \] \<`;
const member = fc.oneof(
  fc.constantFrom(...CHARACTERS),
  from(`${SETS} a-z 0-9 -- && ~~ [:alpha:] [:^digit:] [:space:]`),
);
const { pattern } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(...CHARACTERS),
    from(String.raw`${SETS} . ^ $ \A \z \b \Q.[\E (?i)a (?s). (?m)^ (?U)B`),
    fc
      .tuple(from('[ [^'), fc.array(member, { minLength: 1, maxLength: 3 }))
      .map(([start, members]) => `${start}${members.join('')}]`),
    fc.tuple(from('( (?: (?i: (?-i: (?P<n>'), tie('pattern')).map((parts) => `${parts.join('')})`),
  ),
  pattern: fc
    .array(
      fc.tuple(tie('atom'), fc.oneof(fc.constant(''), from('* + ? *? {2} {1,} {0,2} {01} |'))),
      {
        minLength: 1,
        maxLength: 3,
      },
    )
    .map((parts) => parts.flat().join('')),
}));

test('any pattern that RE2 takes matches the same lines in ripgrep', { timeout: 60_000 }, () => {
  fc.assert(
    fc.property(pattern, fc.boolean(), (text, ignoreCase) => {
      fc.pre(compile(text, ignoreCase) !== undefined);
      expectSameLines(text, ignoreCase);
    }),
    { seed: 28, numRuns: 600 },
  );
});

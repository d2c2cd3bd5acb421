import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { filesUnder, ROOT } from './workspace.ts';

const pages = filesUnder(ROOT, /\.md$/).map((path) => ({ path, text: readFileSync(path, 'utf8') }));

/** The compiler's complaints about examples, each a module of its own beside this file. */
function compile(examples) {
  // What `tsc --init` gives, with the types of Node, as its comments advise.
  const options = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noUncheckedIndexedAccess: true,
    noUncheckedSideEffectImports: true,
    verbatimModuleSyntax: true,
    isolatedModules: true,
    declaration: true,
    noEmit: true,
    skipLibCheck: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ESNext,
    moduleDetection: ts.ModuleDetectionKind.Force,
    types: ['node'],
  };
  const files = new Map(
    examples.map((example, index) => [join(import.meta.dirname, `example-${index}.ts`), example]),
  );
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => files.get(path)?.code ?? ts.sys.readFile(path);
  return ts
    .getPreEmitDiagnostics(ts.createProgram([...files.keys()], options, host))
    .map(({ file, messageText }) => {
      return `${files.get(file?.fileName)?.place}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
    });
}

test('every example compiles against the built packages', { timeout: 180_000 }, () => {
  const examples = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/^```(?:ts|typescript)\r?\n(.*?)^```/gms)].map(({ 1: code, index }) => ({
      code,
      place: `${relative(ROOT, path)}:${text.slice(0, index).split('\n').length}`,
    })),
  );
  const wrong = {
    place: 'control',
    code: "import { text } from '@mcp-resources/server'; text(1);",
  };
  const bareObject = {
    place: 'hint',
    code: `import { ResourceServer } from '@mcp-resources/server';
      declare const server: ResourceServer;
      server.resource('x://a', { name: 'A', read: () => ({ id: 1 }) });`,
  };
  expect(examples.length).toBeGreaterThan(pages.length / 2);
  expect(compile([...examples, wrong, bareObject])).toEqual([
    expect.stringMatching(/^control: Argument of type/),
    expect.stringMatching(/^hint: .*wrap it in json\(\)/),
  ]);
});

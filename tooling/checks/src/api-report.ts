import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CompilerState, Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { ENTRIES, type Entry } from './workspace.ts';

let compilerState: CompilerState | undefined;

/** The public names of an entry point, with their types and all that those mention. */
export function apiReport({ owner, types }: Entry): string {
  const folder = mkdtempSync(join(tmpdir(), 'api-report-'));
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(owner.folder, 'package.json'),
    configObject: {
      projectFolder: owner.folder,
      mainEntryPointFilePath: types,
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          compilerOptions: { module: 'NodeNext', strict: true, skipLibCheck: true },
          files: [types],
        },
      },
      apiReport: {
        enabled: true,
        includeForgottenExports: true,
        reportFileName: 'entry',
        reportFolder: folder,
        reportTempFolder: folder,
      },
    },
  });
  compilerState ??= CompilerState.create(config, {
    additionalEntryPoints: ENTRIES.map((entry) => entry.types),
  });
  try {
    Extractor.invoke(config, {
      compilerState,
      localBuild: true,
      messageCallback: (message) => {
        message.handled = true;
      },
    });
    const report = readFileSync(join(folder, 'entry.api.md'), 'utf8');
    return `${/```ts\n(.*)```/s.exec(report)?.[1]?.trim()}\n`;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

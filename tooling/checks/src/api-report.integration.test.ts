import { describe, expect, test } from 'vitest';
import { apiReport } from './api-report.ts';
import { ENTRIES } from './workspace.ts';

describe.each(ENTRIES)('$specifier', (entry) => {
  test('has the recorded API, documented and free of any', async () => {
    const report = apiReport(entry);
    const name = entry.specifier.replace('@mcp-resources/', '').replace('/', '.');
    await expect(report).toMatchFileSnapshot(`../api/${name}.api.txt`);
    expect(report.match(/\(undocumented\)\nexport .*/g)).toBeNull();
    expect(report.match(/.*(?<!['"])\bany\b.*/g)).toBeNull();
  });
});

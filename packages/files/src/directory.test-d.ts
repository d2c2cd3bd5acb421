import { ResourceServer } from '@mcp-resources/server';
import { expectTypeOf, test } from 'vitest';
import { directory } from './index.ts';

test('a directory fits any template with a path, as it is or spread', () => {
  new ResourceServer({ name: 'test', version: '1' })
    .resource('file:///{+path}', directory('.'))
    .resource('docs://{+path}{?unused}', directory('.'))
    .resource('raw:///{path}', { ...directory('.'), match: 'prefix' })
    .resource('team:///{+path}', {
      ...directory('.'),
      name: 'Team',
      allowInstance: ({ params }) => {
        expectTypeOf(params.path).toEqualTypeOf<string>();
        return true;
      },
    });
});

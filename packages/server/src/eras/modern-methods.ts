import { REVISIONS } from '@mcp-resources/protocol/constants';
import * as is from '../base/params.ts';
import type { MethodTable } from '../dispatch/methods.ts';
import type { Paging } from '../features/catalog/page.ts';
import type { Identity } from './identity.ts';
import { type ListenParts, listenMethod } from './listen.ts';

/** Enters the methods that only the modern revision has. */
export function addModernMethods(
  methods: MethodTable,
  { instructions }: Identity,
  paging: Paging,
  parts: ListenParts,
): void {
  methods.add('server/discover', {
    era: 'modern',
    check: is.object,
    cacheable: true,
    run: () => ({
      result: {
        supportedVersions: [...REVISIONS],
        capabilities: methods.capabilities,
        instructions,
      },
      cache: paging.cache(),
    }),
  });
  methods.add('subscriptions/listen', listenMethod(methods, parts));
}

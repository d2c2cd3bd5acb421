import { LEGACY_REVISIONS, MODERN_REVISION } from '@mcp-resources/protocol/constants';
import type { Delegate, DelegateCaller, ListName } from '@mcp-resources/server';
import { LISTS } from './catalog.ts';
import { Instance } from './instance.ts';
import { prefixIn } from './prefix.ts';
import type { SdkFactory } from './sdk-server.ts';

const refuse = () => Promise.reject(new Error('There is no client to ask'));

const NOBODY: Omit<DelegateCaller, 'revision'> = {
  id: '',
  auth: undefined,
  hasConnection: false,
  client: { name: '@mcp-resources/sdk-bridge', version: '1', capabilities: {} },
  notify() {},
  listen: () => () => {},
  elicit: refuse,
  sample: refuse,
  roots: refuse,
};

/** The names that an anonymous caller is shown, or none if `create` looks for a caller and fails. */
export async function probe(create: SdkFactory, prefix: string): Promise<Delegate['names']> {
  let needsCaller = false;
  const createForNobody: SdkFactory = async ({ era }) => {
    let hasLooked = false;
    const get = () => {
      hasLooked = true;
    };
    try {
      return await create(Object.defineProperty({ era }, 'authInfo', { get, enumerable: true }));
    } catch (error) {
      needsCaller = hasLooked;
      throw error;
    }
  };
  return namesOf(createForNobody, prefix).catch((error) => {
    if (needsCaller) return undefined;
    throw error;
  });
}

/** Opens an instance in each era, so that a function that cannot serve fails before any request. */
async function namesOf(create: SdkFactory, prefix: string): Promise<Delegate['names']> {
  const errors: unknown[] = [];
  const hooks = { report: (error: unknown) => errors.push(error), onClosed() {} };
  const open = (revision: string) =>
    Instance.open(create, { ...NOBODY, revision }, undefined, hooks);

  const instance = await open(LEGACY_REVISIONS[0]);
  const lists = (Object.keys(LISTS) as ListName[]).map(async (list) => {
    // A list may well refuse a caller who is not known.
    const items = await instance.catalog.load(list, {}).catch(() => new Map<string, unknown>());
    return [list, [...items.keys()].map((name) => prefixIn(list, prefix) + name)];
  });
  const names = Object.fromEntries(await Promise.all(lists));
  await instance.close();
  await (await open(MODERN_REVISION)).close();
  if (errors.length > 0) throw errors[0];
  return names;
}
